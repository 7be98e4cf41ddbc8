/*---
kind: interval
key: order_id
description: Each day's orders as they stand now, with the customer's segment on that day.
read:
  silver.orders: {by: ordered_at}
expect:
  - {name: paid, check: amount > 0, else: quarantine}
---*/
select o.order_id, o.amount, c.segment, c.country
from silver.orders o
join silver.customers c using (customer_id)
