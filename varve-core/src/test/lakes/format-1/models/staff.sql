/*---
kind: snapshot
key: id
change_feed: true
---*/
select id, team, region from people
