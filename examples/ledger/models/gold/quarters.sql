/*---
kind: interval
grain: quarter
---*/
select line, sum(eur) as eur from silver.postings group by line
