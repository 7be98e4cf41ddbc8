"""The same jobs without Varve, each as a process of its own: peers.py floor|script|merge PROJECT DAY…"""

import os
import sys
from pathlib import Path

import duckdb

KEYS = {"employees": "employee_id", "departments": "department_code"}
STAFF = "select e.*, d.name as department from employees e left join departments d using (department_code)"


def floor(project: Path, day: str) -> None:
    """The same Parquet, with no log and no checks."""

    def write(query: str, table: str) -> Path:
        file = project / f"lake/{table}/_slice={day}/part.parquet"
        file.parent.mkdir(parents=True, exist_ok=True)
        duckdb.sql(query).write_parquet(str(file))
        return file

    for name in KEYS:
        file = write(f"from read_csv('{project}/landing/{name}_{day}.csv')", f"bronze/{name}")
        duckdb.read_parquet(str(file), hive_partitioning=False).create_view(name)
    write(STAFF, "silver/staff")


def script(project: Path, day: str) -> None:
    """DuckDB and delta-rs, with keys checked and each partition replaced."""
    from deltalake import write_deltalake

    def replace(query: str, table: str) -> None:
        rows = duckdb.sql(f"select *, date '{day}' as _slice from ({query})").fetch_arrow_table()
        where = f"_slice = '{day}'"
        write_deltalake(
            project / "lake" / table, rows, mode="overwrite", partition_by=["_slice"], predicate=where, engine="rust"
        )

    for name, key in KEYS.items():
        duckdb.sql(f"create or replace table {name} as from read_csv('{project}/landing/{name}_{day}.csv')")
        if duckdb.sql(f"select 1 from {name} group by {key} having count(*) > 1 or {key} is null").fetchone():
            sys.exit(f"{name} breaks its key on {day}")
        replace(f"from {name}", f"bronze/{name}")
    replace(STAFF, "silver/staff")


def merge(project: Path, day: str) -> None:
    """One delivery of changed rows, by delta-rs's own merge."""
    from deltalake import DeltaTable, write_deltalake

    table = project / "lake/silver/staff"
    rows = duckdb.read_csv(f"{project}/landing/employees_{day}.csv").fetch_arrow_table()
    if table.exists():
        join = DeltaTable(table).merge(rows, "t.employee_id = s.employee_id", source_alias="s", target_alias="t")
        join.when_matched_update_all().when_not_matched_insert_all().execute()
    else:
        write_deltalake(table, rows, engine="rust")


if __name__ == "__main__":
    for each in sys.argv[3:]:
        {"floor": floor, "script": script, "merge": merge}[sys.argv[1]](Path(sys.argv[2]), each)
    os._exit(0)  # delta-rs can hang while Python shuts down.
