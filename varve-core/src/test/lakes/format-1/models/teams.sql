/*---
kind: table
---*/
select team, (select sum(n) from notes) as notes from bronze.teams
