/*---
kind: interval
key: segment
---*/
select segment, count(*) as orders, sum(amount) as revenue
from silver.sales
group by segment
