/*---
kind: merge
key: mail
---*/
select lower(mail) as mail, sum(amount)::bigint as amount from bronze.payments group by 1
