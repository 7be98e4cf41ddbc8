/*---
kind: snapshot  # One slice for each day, from the inputs as they were on that day.
key: customer_id
---*/
select customer_id, company, lower(country) as country
from bronze.customers
