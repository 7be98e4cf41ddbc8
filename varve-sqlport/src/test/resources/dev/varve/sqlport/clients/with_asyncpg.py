import asyncio
import datetime
import decimal

import asyncpg


async def main():
    async with asyncpg.create_pool(min_size=1, max_size=1, ssl=False) as pool:
        async with pool.acquire() as connection:
            query = await connection.prepare(
                "select id from gold.orders where id > $1 and amount >= $2 and day >= $3"
                " and placed < $4 and name <> $5 and rate < $6"
            )
            print([parameter.name for parameter in query.get_parameters()])
            until = datetime.datetime(2021, 1, 1, tzinfo=datetime.UTC)
            found = await query.fetch(0, decimal.Decimal("4.004"), datetime.date(2020, 1, 1), until, "", 1.0)
            print([row["id"] for row in found])
        print([row[0] for row in await pool.fetch("select id from gold.orders where id = any($1) order by 1", [1, 3])])
        figures = (
            "select min(amount) * $1, 7 / 2, min(placed + $2 - placed), array_agg(id order by id) from gold.orders"
        )
        print(*await pool.fetchrow(figures, 2, datetime.timedelta(days=1)))
        print((await pool.fetchrow("select count(*) from gold.orders"))["count"])


asyncio.run(main())
