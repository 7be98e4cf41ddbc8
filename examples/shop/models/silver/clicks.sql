/*---
kind: interval
description: Clicks by the day on which they happened, however late they came.
---*/
select clicked_at, customer_id, page.path, page."from" as referrer
from bronze.clicks
