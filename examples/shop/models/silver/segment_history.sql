/*---
kind: scd2
key: customer_id
---*/
select customer_id, segment
from silver.customers
