/*---
kind: interval
grain: month
---*/
select line, sum(eur) as eur from silver.postings group by line
