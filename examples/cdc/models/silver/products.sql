/*---
kind: merge
key: id
description: The products as the database has them now.
---*/
select id, name, colour, price from bronze.products
