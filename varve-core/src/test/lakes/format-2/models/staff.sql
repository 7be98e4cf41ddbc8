/*---
kind: snapshot
freeze_after: 1d
was: crew
---*/
select id, team from bronze.people
