/*---
kind: table
---*/
select string_agg(team, '+') as teams from bronze.people
