"""Years of small days, which is what most projects are. As a script, it is their floor: days.py PROJECT"""

import sys
from pathlib import Path

import duckdb

SOURCES = """sources:
  bronze.orders: {files: "landing/orders_{date}.csv", delivery: events, event_time: placed}
  bronze.customers: {files: "landing/customers_{date}.csv", key: customer_id}
"""
# What stands in braces is only for the floor, which builds all days in one statement.
MODELS = {
    "sales": "select {_slice, }order_id, customer_id, product, quantity, amount, region, segment"
    " from bronze.orders left join bronze.customers using ({_slice, }customer_id)",
    "by_region": "select {_slice, }region, sum(amount) as amount, count(*) as orders from sales group by all",
    "by_segment": "select {_slice, }segment, avg(amount) as mean, max(amount) as most from sales group by all",
    "by_product": "select {_slice, }product, sum(quantity) as quantity from sales group by all",
    "by_customer": "select {_slice, }customer_id, sum(amount) as amount from sales group by all",
    "totals": "select {_slice, }sum(amount) as amount, count(distinct customer_id) as buyers from sales group by all",
    "large": "select {_slice, }order_id, amount from sales where amount > 400",
    "retail": "select {_slice, }order_id, product, amount from sales where segment = 'S0'",
    "ranked": "select {_slice, }order_id, rank() over (partition by {_slice, }region order by amount) as place from sales",
    "good_customers": "select {_slice, }customer_id, amount from by_customer where amount > 500",
}
COLUMNS = {
    "orders": "order_id: bigint, customer_id: bigint, placed: timestamptz, product: text, quantity: bigint, amount: double",
    "customers": "customer_id: bigint, name: text, region: text, segment: text",
}


def floor(project: Path) -> None:
    """The same Parquet, with one statement for each table, and no log, no sync and no checks."""

    def write(query: str, table: str) -> None:
        folder = project / "lake" / table.replace(".", "/")
        folder.parent.mkdir(parents=True, exist_ok=True)
        duckdb.sql(f"create table {table} as {query}; copy {table} to '{folder}' (partition_by _slice, format parquet)")

    duckdb.sql("create schema bronze; set enable_progress_bar = false")
    for name, columns in COLUMNS.items():
        files = f"read_csv('{project}/landing/{name}_*.csv', columns = {{{columns}}}, auto_detect = false, skip = 1)"
        write(f"select *, filename[-14:-5]::date as _slice from {files}", f"bronze.{name}")
    for name, query in MODELS.items():
        write(query.replace("{", "").replace("}", ""), name)


if __name__ == "__main__":
    floor(Path(sys.argv[1]))
