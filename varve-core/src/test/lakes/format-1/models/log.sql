/*---
kind: append
---*/
select _op as op, id from bronze.orders
