/*---
kind: view
---*/
select * from bronze.people join bronze.countries using (country)
