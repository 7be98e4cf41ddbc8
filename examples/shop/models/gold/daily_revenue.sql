/*---
kind: interval
key: segment
columns:
  revenue: {description: "In euros, with tax."}
  net_revenue: {type: "decimal(12,2)", description: "In euros, without tax."}
---*/
select segment, count(*) as orders, sum(amount) as revenue, net(sum(amount)) as net_revenue
from silver.sales
group by segment
