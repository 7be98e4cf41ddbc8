"""The cases over a project of small days."""

import sys
from pathlib import Path

import duckdb
from deltalake import DeltaTable

from bench import BEFORE, HERE, RIVALS, VARVE, Arena, Timings, day, report
from days import MODELS, SOURCES


def define(project: Path, edit: str = "amount") -> None:
    (project / "models/silver/staff.sql").unlink(missing_ok=True)
    for name, query in MODELS.items():
        own = query.replace("{_slice, }", "")
        key = "key: order_id\n" if "order_id" in own else ""
        own = own.replace("quantity, amount", f"quantity, {edit} as amount")
        (project / f"models/{name}.sql").write_text(f"/*---\nkind: interval\n{key}---*/\n{own}\n")


def land(arena: Arena, days: range, orders: int, customers: int) -> None:
    for n in days:
        (arena.root / f"landing/orders_{day(n)}.csv").write_text(
            "order_id,customer_id,placed,product,quantity,amount\n"
            + "".join(
                f"{n * orders + i},{(i * 7919 + n) % customers},{day(n)}T{i % 24:02}:{i % 60:02}:00Z,"
                f"P{(i + n) % 40},{1 + i % 5},{(i * 104729 + n) % 50000 / 100:.2f}\n"
                for i in range(orders)
            )
        )
        (arena.root / f"landing/customers_{day(n)}.csv").write_text(
            "customer_id,name,region,segment\n"
            + "".join(f"{i},Customer {i},R{(i + n // 30) % 8},S{i % 3}\n" for i in range(customers))
        )


def year(root: Path, repeats: int) -> None:
    """1,000 orders and 500 customers a day, through ten models."""
    arena = Arena(root, SOURCES)
    land(arena, range(365), 1000, 500)
    steps = ["A year of small days", "The same after an edit of its first model", "A verify of it"]
    timings = {step: {who: Timings() for who in ("varve", *RIVALS)} for step in steps}
    floor = Timings()
    for _ in range(repeats):
        arena.clear("floor")
        floor.run([sys.executable, "-B", str(HERE / "days.py"), str(arena.project("floor"))])
        for who in ("varve", *RIVALS):
            project, launcher = arena.project(who), BEFORE if who == "before" else VARVE
            arena.clear(who)
            define(project)
            timings[steps[0]][who].run(arena.command(who))
            check_same_rows(project / "lake/default", arena.project("floor") / "lake")
            define(project, "amount * 1.19")
            timings[steps[1]][who].run(arena.command(who))
            timings[steps[2]][who].run([launcher, "verify", "-p", str(project)])
    for step, timing in timings.items():
        report(step, timing.pop("varve"), {"floor": floor, **timing})


def check_same_rows(*lakes: Path) -> None:
    for name in MODELS:
        value = "coalesce(round(try_cast(columns('^[^_]') as double), 5)::text, columns('^[^_]')::text)"
        tables = [duckdb.read_parquet(f"{lake}/{name}/_slice*/*.parquet", hive_partitioning=True) for lake in lakes]
        found = [table.aggregate(f"count(*), sum(hash(_slice, {value}))").fetchone() for table in tables]
        if len(set(found)) > 1:
            sys.exit(f"The contenders disagree on {name}: {found}")


def oneday(root: Path, repeats: int) -> None:
    """Commands that concern one slice, in a long table and in a short one."""
    arenas = {days: Arena(root / str(days)) for days in (400, 4000)}
    names = ("A diff across a commit of one slice", "An erase of one row", "A query of one day")
    timings = {name: {days: Timings() for days in arenas} for name in names}
    for days, arena in arenas.items():
        arena.deliver(range(days), 100)
        Timings().run(arena.command("varve"))
    for turn in range(repeats):
        for days, arena in arenas.items():
            project = ["-p", str(arena.project("varve"))]
            arena.employees(turn, f"from range(100) union all select {1000 + turn}")
            Timings().run(arena.command("varve"))
            version = DeltaTable(arena.project("varve") / "lake/silver/staff").version()
            commands = (
                ["diff", "silver.staff", f"v{version - 1}", f"v{version}"],
                ["erase", "bronze.employees", f"employee_id={1000 + turn}"],
                ["sql", f"select count(*) from silver.staff where _slice = '{day(turn)}'"],
            )
            for name, command in zip(names, commands, strict=True):
                timings[name][days].run([VARVE, *command, *project])
    for name, timing in timings.items():
        report(f"{name}, among 4,000 slices", timing[4000], {"among 400": timing[400]})
