/*---
kind: interval
time_column: ts
---*/
select id, ts, amount from bronze.payments
