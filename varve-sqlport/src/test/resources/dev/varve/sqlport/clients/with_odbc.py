import decimal
import glob
import os

import pyodbc

driver = glob.glob("/usr/lib/*/odbc/psqlodbcw.so")[0]
address = "Server={PGHOST};Port={PGPORT};Database={PGDATABASE};Uid={PGUSER};Pwd={PGPASSWORD}".format_map(os.environ)
cursor = pyodbc.connect(f"Driver={driver};{address}").cursor()
orders = {"table": "orders", "schema": "gold"}

print([(table.table_schem, table.table_name) for table in cursor.tables()])
print([column.type_name for column in cursor.columns(**orders)])
print(
    cursor.primaryKeys(**orders).fetchall(),
    cursor.foreignKeys(**orders).fetchall(),
    cursor.foreignKeys(foreignTable="orders", foreignSchema="gold").fetchall(),
    cursor.statistics(**orders).fetchall(),
)
print([row.id for row in cursor.execute("select id from gold.orders where amount >= ?", decimal.Decimal("4.004"))])
figures = "select {fn timestampadd(SQL_TSI_DAY, 2, min(day))}, sum(cast(rate as numeric)) from gold.orders"
print(*cursor.execute(figures).fetchone())
