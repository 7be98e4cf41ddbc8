/*---
kind: merge
key: order_id
description: Each order as it stands now.
---*/
select order_id, customer_id, ordered_at, amount
from bronze.orders
