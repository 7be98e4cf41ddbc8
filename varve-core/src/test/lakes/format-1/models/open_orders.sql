/*---
kind: merge
key: id
---*/
select * from bronze.orders
