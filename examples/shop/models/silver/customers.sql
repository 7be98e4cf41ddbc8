/*---
kind: snapshot
key: customer_id
---*/
select c.customer_id, c.company, c.segment, k.country
from bronze.customers c
left join bronze.countries k using (country_code)
