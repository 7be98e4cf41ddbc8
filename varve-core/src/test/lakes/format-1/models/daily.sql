/*---
kind: interval
---*/
select count(*) as n from bronze.clicks
