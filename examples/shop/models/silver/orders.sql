/*---
kind: merge
key: order_id
description: Each order as it stands now.
expect:
  - {name: known customer, references: {customer_id: bronze.customers.customer_id}}
---*/
select order_id, customer_id, ordered_at, amount
from bronze.orders
