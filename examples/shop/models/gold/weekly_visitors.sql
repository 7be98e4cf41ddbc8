/*---
kind: interval
read:
  silver.clicks: 7d
---*/
select count(distinct customer_id) as visitors, count(*) as clicks
from silver.clicks
