-- Without settings, a model is one table over its inputs' latest state.
select country, count(*) as customers
from silver.customers
group by country
