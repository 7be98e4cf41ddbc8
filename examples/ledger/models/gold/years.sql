/*---
kind: interval
grain: year
---*/
select line, sum(eur) as eur from silver.postings group by line
