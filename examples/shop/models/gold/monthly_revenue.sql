/*---
kind: interval
grain: month
key: segment
---*/
select segment, sum(orders) as orders, sum(revenue) as revenue
from gold.daily_revenue
group by segment
