/*---
kind: snapshot
key: employee_id
description: Who worked where, on each day.
---*/
select e.employee_id, e.job_title, e.salary, d.name as department
from bronze.employees e
left join bronze.departments d using (department_code)
