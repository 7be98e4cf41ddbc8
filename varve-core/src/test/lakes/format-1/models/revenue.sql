/*---
kind: interval
read: {bronze.orders: {by: placed}}
---*/
select sum(amount) as total from bronze.orders
