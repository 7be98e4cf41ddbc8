/*---
kind: interval
grain: month
description: Each posting of both subsidiaries, in euros at its month's rate.
---*/
with postings as (
    select 'Berlin' as subsidiary, 'EUR' as currency, entry, account, amount from bronze.berlin
    union all
    select 'Toronto', 'CAD', entry, account, amount from bronze.toronto
)
select p.subsidiary, p.entry, a.line, round(p.amount * r.eur, 2) as eur
from postings p
left join bronze.rates r using (currency)
left join bronze.accounts a using (account)
