/*---
kind: view
---*/
select gross(sum(amount))::bigint as gross from takings
