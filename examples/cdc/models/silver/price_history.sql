/*---
kind: scd2
key: id
---*/
select id, price from bronze.products
