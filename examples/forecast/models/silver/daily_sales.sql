/*---
kind: interval
key: shop
---*/
select shop, $slice as day, sum(amount)::double as amount from bronze.sales group by shop
