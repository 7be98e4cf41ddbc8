/*---
kind: snapshot
key: department
---*/
select department, count(*) as employees, sum(salary) as payroll
from silver.staff
group by department
