/*---
kind: interval
key: segment
description: Each segment's revenue from the first day up to this one.
read:
  gold.revenue_to_date: previous
columns:
  segment: {type: string}
  revenue: {type: "decimal(14,2)"}
---*/
select segment, sum(revenue) as revenue
from (
  select segment, revenue from gold.revenue_to_date
  union all
  select segment, revenue from gold.daily_revenue
)
group by segment
