/*---
kind: interval
key: [customer_id, started_at]
description: Each visit, under the day on which it began. One that goes on past midnight stays whole, for up to a day.
read:
  bronze.clicks: {before: 1h, after: 1d}  # The hour before shows whether a day's first click begins a visit.
time_column: started_at
---*/
with marked as (
  select
    customer_id,
    clicked_at,
    coalesce(clicked_at - lag(clicked_at) over in_order > to_minutes($idle_minutes), true) as begins
  from bronze.clicks
  window in_order as (partition by customer_id order by clicked_at)
),
numbered as (
  select *, countif(begins) over (partition by customer_id order by clicked_at) as visit
  from marked
)
select customer_id, min(clicked_at) as started_at, max(clicked_at) as ended_at, count(*) as clicks
from numbered
group by customer_id, visit
