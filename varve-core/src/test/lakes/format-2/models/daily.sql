/*---
kind: interval
---*/
select count(*) as clicks from bronze.clicks
