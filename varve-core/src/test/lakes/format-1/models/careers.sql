/*---
kind: scd2
key: id
---*/
select id, team from bronze.people
