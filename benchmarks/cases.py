"""The cases of docs/benchmarks.md. Contenders take turns, so that a busy moment hits all alike."""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from deltalake import DeltaTable

from audit import why
from bench import RIVALS, STAFF, VARVE, Arena, Timings, day, report
from cluster import loading
from feeds import database, kafka
from formats import formats
from growth import badrow, beside, bookkeeping, changelog, files, idle, json, teams
from imports import dbt
from python_models import python
from readers import sqlport
from server import crowd, pages
from years import oneday, year

ROWS = 100_000
SMALL_MEMORY = {"VARVE_JAVA_OPTS": "-Xmx512m", "VARVE_ENGINE_MEMORY": "1GB"}


def from_scratch(case: str, arena: Arena, days: Sequence[str], peers: Sequence[str], repeats: int) -> None:
    timings = {who: Timings() for who in ("varve", *RIVALS, *peers)}
    for turn in range(repeats):
        for who, timing in timings.items():
            if who != "spark" or turn == 0:
                arena.clear(who)
                timing.run(arena.command(who, days))
    arena.check_same_rows(list(timings))
    report(case, timings.pop("varve"), timings)


def backfill(root: Path, repeats: int) -> None:
    arena = Arena(root)
    from_scratch(
        "Backfill, 30 days of 100,000 rows",
        arena,
        arena.deliver(range(30), ROWS),
        ["floor", "script", "spark"],
        repeats,
    )


def delivery(root: Path, repeats: int) -> None:
    arena = Arena(root)
    from_scratch("One delivery of 3 million rows", arena, arena.deliver([0], 30 * ROWS), ["floor", "script"], repeats)


def night(root: Path, repeats: int) -> None:
    arena, history, warm_up = Arena(root), 10, 5
    cold, warm = {who: Timings() for who in ("varve", *RIVALS, "floor", "script")}, Timings()
    with arena.kept_warm("warm") as run:
        for numbers in [range(history), *([number] for number in range(history, history + warm_up + 2 * repeats + 1))]:
            days = arena.deliver(numbers, ROWS)
            for who, timing in cold.items():
                timing.run(arena.command(who, days))
            started = time.perf_counter()
            run()
            warm.seconds.append(time.perf_counter() - started)
    arena.check_same_rows([*cold, "warm"])
    for timing in (*cold.values(), warm):
        del timing.seconds[: 1 + warm_up]
    report("One more night, from a cold start", cold.pop("varve"), cold)
    report("One more night through the Java API, warm", warm, cold)


def history(root: Path, repeats: int) -> None:
    arenas = {length: Arena(root / str(length)) for length in (40, 4000)}
    timings = {length: Timings() for length in arenas}
    for length, arena in arenas.items():
        arena.deliver(range(length), 100)
        Timings().run(arena.command("varve"))
    for turn in range(2 * repeats + 1):
        for length, arena in arenas.items():
            arena.deliver([length + turn], 100)
            timings[length].run(arena.command("varve"))
    report("One more night after 4,000 days of 100 rows", timings[4000], {"after 40 days": timings[40]})


def merge(root: Path, repeats: int) -> None:
    sources = 'sources: {bronze.employees: {files: "landing/employees_{date}.csv", delivery: delta, key: employee_id}}'
    arena = Arena(root, sources, "/*---\nkind: merge\nkey: employee_id\n---*/\nfrom bronze.employees")
    timings = {who: Timings() for who in ("varve", *RIVALS, "merge")}
    for number in range(repeats + 1):
        arena.employees(number, f"from range({number}, 5000000, {500 if number else 1})")
        for who, timing in timings.items():
            (timing if number else Timings()).run(arena.command(who, [day(number)]))
    arena.check_same_rows(list(timings))
    report(
        "10,000 changed rows merged into 5 million", timings.pop("varve"), {"delta-rs": timings.pop("merge"), **timings}
    )


def late(root: Path, repeats: int) -> None:
    sources = 'sources: {bronze.clicks: {files: "landing/clicks_{date}.csv", delivery: events, event_time: ts}}'
    arena = Arena(
        root,
        sources,
        "/*---\nkind: interval\n---*/\nselect page, count(distinct visitor) as visitors from bronze.clicks group by page",
    )
    clicks = "select timestamp '2010-01-01' + to_microseconds(i * 8640000) as ts, hash(i) % 100 as page, hash(i + 1) % 9999 as visitor from {} t(i)"
    for first in range(0, 365, 73):
        arena.land(f"clicks_{day(first + 73)}.csv", clicks.format(f"range({first * 10_000}, {(first + 73) * 10_000})"))
    Timings().run(arena.command("varve"))
    one, full = Timings(), Timings()
    for turn in range(repeats):
        arena.land(f"clicks_{day(366 + turn)}.csv", clicks.format("range(1)"))
        one.run(arena.command("varve"))
        full.run([*arena.command("varve"), "silver.staff", "--force"])
    report("One late event in a year of 10,000 a day", one, {"a full rebuild": full})


def cutoff(root: Path, repeats: int) -> None:
    arena = Arena(root)
    arena.deliver(range(365), 2_000)
    timings = {who: Timings() for who in ("varve", "alone", *RIVALS)}
    for who in ("varve", *RIVALS):
        for column in ("department", "hired", "active", "first_name", "last_name"):
            (arena.project(who) / f"models/by_{column}.sql").write_text(
                f"/*---\nkind: snapshot\n---*/\nselect {column}, sum(salary) as salary from silver.staff group by 1"
            )
    for turn in range(repeats + 1):
        for who, timing in timings.items():
            edited = STAFF.replace("e.*", f"e.* replace (email || '{turn}' as email)")
            (arena.project(who) / "models/silver/staff.sql").write_text(edited)
            (timing if turn else Timings()).run(arena.command(who))
    arena.check_same_rows(list(timings))
    report("An edit that none of five readers uses, in a year of 2,000 rows a day", timings.pop("varve"), timings)


def environments(root: Path, repeats: int) -> None:
    arena = Arena(root)
    arena.deliver(range(365), 100_000)
    project, run = arena.project("varve"), arena.command("varve")
    Timings().run(run)
    usual, fresh = Timings(), Timings()
    for turn in range(2 * repeats + 1):
        arena.forget_idle_run()
        usual.run(run)
        fresh.run([*run, "--env", f"idle{turn}"])
    size = sum(file.stat().st_size for file in (project / "lake/_varve/env/idle0").rglob("*") if file.is_file())
    report(
        f"A new environment with no edit, which takes {size} bytes", fresh, {"a first run with nothing to do": usual}
    )

    built, promoted = Timings(), Timings()
    edited = STAFF.replace("e.*", "e.* replace (salary + 1 as salary)")
    (project / "models/silver/staff.sql").write_text(edited)
    built.run([*run, "--env", "dev"])
    promoted.run([VARVE, "promote", "dev", "-p", str(project)])
    report("Promoting an edited model", promoted, {"building it": built})


def check(root: Path, repeats: int) -> None:
    """500 models in chains of ten, each with a join, a macro and an expectation."""
    arena = Arena(root)
    arena.deliver(range(3), 1_000)
    project = arena.project("varve")
    (project / "macros").mkdir()
    (project / "macros/raised.sql").write_text("create macro raised(x) as round(x * 1.02, 2);")
    for number in range(499):
        before = f"m{number - 1}" if number % 10 else "silver.staff"
        (project / f"models/m{number}.sql").write_text(
            "/*---\nkind: snapshot\nkey: employee_id\nexpect: [{check: salary > 0}]\n---*/\n"
            "select s.employee_id, department_code, raised(s.salary) as salary, d.name as department\n"
            f"from {before} s left join bronze.departments d using (department_code)"
        )
    timing = Timings()
    for _ in range(repeats):
        timing.run([VARVE, "check", "-p", str(project)])
    report("Checking 500 models", timing, {})


def test(root: Path, repeats: int) -> None:
    """100 tests, each of which loads two sources, builds their join, and verifies all three."""
    arena = Arena(root)
    arena.deliver(range(1), 10)
    project = arena.project("varve")
    (project / "tests").mkdir()
    for number in range(100):
        (project / f"tests/t{number}.yaml").write_text(
            f"""- name: test {number}
  given:
    bronze.employees: {{{day(0)}: [{{employee_id: {number}, department_code: D1}}]}}
    bronze.departments: {{{day(0)}: [{{department_code: D1, name: Sales}}]}}
  expect:
    silver.staff: [{{employee_id: {number}, department: Sales}}]
"""
        )
    timing = Timings()
    for _ in range(repeats):
        timing.run([VARVE, "test", "-p", str(project)])
    report("Running 100 small tests", timing, {})


def scale(root: Path, _repeats: int) -> None:
    timings = {size: Timings() for size in [(10, ROWS), (10, 10 * ROWS), (100, ROWS)]}
    for (days, rows), timing in timings.items():
        arena = Arena(root / f"{days}x{rows}")
        arena.deliver(range(days), rows)
        timing.run(arena.command("varve"), **SMALL_MEMORY)
    report("Ten times the rows, in 2 GB", timings[10, 10 * ROWS], {"10 days of 100,000": timings[10, ROWS]})
    report("Ten times the days, in 2 GB", timings[100, ROWS], {"the same": timings[10, ROWS]})


def engines(root: Path, _repeats: int) -> None:
    """One model on each engine, over a table that is stored already."""
    query = "select customer, count(*) as orders, sum(amount) as total, max(note) as note from orders group by customer"
    memory = {"duckdb": {"VARVE_ENGINE_MEMORY": "2GB"}, "spark": {"VARVE_JAVA_OPTS": "-Xmx2g"}}
    Timings().run([VARVE, "--add-part", "spark"])
    for rows in (1_000_000, 10_000_000, 100_000_000):
        arena = Arena(root / str(rows), "engine: ${ENGINE:-duckdb}", query)
        orders = f"select (hash(i) % {rows // 10})::bigint as customer, i % 1000 as amount, 'n' || i % 9999 as note from range({rows}) t(i)"
        Timings().run([VARVE, "sql", f"create table orders as {orders}", "-p", str(arena.project("varve"))])
        timings, digests = {engine: Timings() for engine in memory}, set()
        for engine, timing in timings.items():
            timing.run(arena.command("varve"), ENGINE=engine, **memory[engine])
            digests.add(arena.digest("varve"))
        assert len(digests) == 1, digests
        report(f"Grouping {rows:,} rows, on DuckDB", timings["duckdb"], {"on Spark": timings["spark"]})


def skipping(root: Path, _repeats: int) -> None:
    """Prints a table of its own: the share of files whose statistics rule out a value of x, or of y."""
    project = Arena(root, "", "select 1 as one").project("varve")

    def varve(*arguments: str) -> None:
        Timings().run([VARVE, *arguments, "-p", str(project)])

    def show(layout: str) -> None:
        files = DeltaTable(project / "lake/default/grid").get_add_actions(flatten=True).to_pylist()
        shares = [
            sum(not f[f"min.{c}"] <= v <= f[f"max.{c}"] for f in files for v in range(1000)) / len(files) / 1000
            for c in "xy"
        ]
        print(f"| {layout} | {len(files)} | {shares[0]:.0%} | {shares[1]:.0%} |", flush=True)

    print("\n| Layout | Files | Skipped for x = … | Skipped for y = … |\n|---|---|---|---|")
    varve(
        "sql",
        "create table grid as select floor(random() * 1000)::int as x, floor(random() * 1000)::int as y, md5(i::text) as pad from range(4000000) t(i)",
    )
    show("As inserted")
    for layout, columns in (("`--zorder x`", "x"), ("`--zorder x,y`", "x,y")):
        varve("optimize", "grid", "--zorder", columns, "--target-size", "2MB")
        show(layout)
    varve("sql", "alter table grid set tblproperties (varve.clusterBy = 'x,y')")
    varve("optimize", "grid", "--target-size", "2MB")
    show("`varve.clusterBy` x,y")


CASES: dict[str, Callable[[Path, int], None]] = {
    case.__name__: case
    for case in (
        backfill,
        delivery,
        night,
        history,
        oneday,
        idle,
        beside,
        teams,
        changelog,
        files,
        badrow,
        json,
        formats,
        merge,
        late,
        cutoff,
        why,
        environments,
        check,
        test,
        scale,
        engines,
        loading,
        kafka,
        database,
        skipping,
        bookkeeping,
        crowd,
        pages,
        sqlport,
        year,
        python,
        dbt,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="benchmarks/run", description="Cases: " + ", ".join(CASES))
    parser.add_argument("cases", nargs="*", choices=[[], *CASES], metavar="CASE")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Case | Varve | Beside it, and Varve's time as a share of that |\n|---|---|---|")
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory(prefix="varve-benchmark-") as folder:
            CASES[name](Path(folder), options.repeats)
