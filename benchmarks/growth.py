"""The cases that hold one job against a smaller or cleaner one of the same kind."""

import shutil
import subprocess
import time
from pathlib import Path

import duckdb

from bench import DAILY, Arena, Timings, day, report

EMPLOYEES = 'sources: {bronze.employees: {files: "landing/employees_{date}.*", key: employee_id%s}}'
NEWS = '  bronze.news: {files: "landing/news_{date}.csv"}\n'


def in_turns(arenas: dict[str, Arena], repeats: int, *selectors: str) -> dict[str, Timings]:
    """Times each project from an empty lake."""
    timings = {name: Timings() for name in arenas}
    for _ in range(repeats):
        for name, arena in arenas.items():
            arena.clear("varve")
            timings[name].run([*arena.command("varve"), *selectors])
    return timings


def size(folder: Path, pattern: str = "*") -> int:
    return sum(file.stat().st_size for file in folder.rglob(pattern) if file.is_file())


def chains(arena: Arena, count: int) -> None:
    """Models in chains of ten, each with a join and an expectation."""
    arena.deliver(range(3), 100)
    for number in range(count - 1):
        before = f"m{number - 1}" if number % 10 else "silver.staff"
        (arena.project("varve") / f"models/m{number}.sql").write_text(
            "/*---\nkind: snapshot\nkey: employee_id\nexpect: [{check: salary > 0}]\n---*/\n"
            f"select s.employee_id, department_code, s.salary + {number} as salary, d.name as department\n"
            f"from {before} s left join bronze.departments d using (department_code)"
        )


def idle(root: Path, repeats: int) -> None:
    arenas = {count: Arena(root / str(count)) for count in (5, 500)}
    first, timings = ({count: Timings() for count in arenas} for _ in range(2))
    for count, arena in arenas.items():
        chains(arena, count)
        Timings().run(arena.command("varve"))
    for _ in range(2 * repeats + 1):
        for count, arena in arenas.items():
            arena.forget_idle_run()
            first[count].run(arena.command("varve"))
            timings[count].run(arena.command("varve"))
    report("The first run with nothing to do in 500 models", first[500], {"in 5": first[5]})
    report("Nothing to do in 500 models", timings[500], {"in 5": timings[5]})


def changelog(root: Path, repeats: int) -> None:
    sources = 'sources: {bronze.log: {files: "landing/log_{date}.csv", delivery: cdc, key: id, order_by: seq}}'
    model = "/*---\nkind: scd2\nkey: id\n---*/\nselect id, v from bronze.log"
    arenas = {str(days): Arena(root / str(days), sources, model) for days in (80, 800)}
    for days, arena in arenas.items():
        for number in range(int(days)):
            rows = (
                f"{'UD'[i % 19 == 0]},{i * 7919 % 1000},{i},v{i}\n" for i in range(number * 100, number * 100 + 100)
            )
            (arena.root / f"landing/log_{day(number)}.csv").write_text("op,id,seq,v\n" + "".join(rows))
    timings = in_turns(arenas, repeats)
    report("An scd2 over 800 days of a change log", timings["800"], {"over 80 days": timings["80"]})


def badrow(root: Path, repeats: int) -> None:
    settings = EMPLOYEES % ", on_bad_row: quarantine, columns: {hired: date}"
    rows = {
        "clean": "",
        "a bad value": "-1,A,B,c@example.org,D1,never,1.5,true\n",
        "a short row": "-1,A,B\n",
        "a repeated key": "1,A,B,c@example.org,D1,2020-01-01,1.5,true\n",
    }
    arenas = {name: Arena(root / name, settings, "select 1 as one") for name in rows}
    for name, arena in arenas.items():
        arena.employees(0, "from range(1000000)")
        with (arena.root / f"landing/employees_{day(0)}.csv").open("a") as file:
            file.write(rows[name])
    timings = in_turns(arenas, repeats, "bronze.employees")
    clean = timings.pop("clean")
    for name, timing in timings.items():
        rejects = arenas[name].project("varve") / "lake/bronze/employees__rejects"
        assert len(duckdb.read_parquet(f"{rejects}/*/*.parquet").fetchall()) == 1
        report(f"A million rows that end in {name}", timing, {"the clean file": clean})


def json(root: Path, repeats: int) -> None:
    arenas = {name: Arena(root / name, EMPLOYEES % "", "from bronze.employees") for name in ("csv", "jsonl")}
    arenas["csv"].employees(0, "from range(1000000)")
    csv = arenas["csv"].root / f"landing/employees_{day(0)}.csv"
    arenas["jsonl"].land(f"employees_{day(0)}.jsonl", f"from '{csv}'")
    timings = in_turns(arenas, repeats, "bronze.employees")
    report("A million rows as JSON lines", timings["jsonl"], {"as CSV": timings["csv"]})


def bookkeeping(root: Path, _repeats: int) -> None:
    """Prints a table of its own, in bytes."""
    print("\n| Bookkeeping | Bytes |\n|---|---|")
    sources = 'sources: {bronze.clicks: {files: "landing/clicks_{date}.csv", delivery: events, event_time: ts}}'
    for hours in (408, 4080):
        model = "/*---\nkind: interval\ngrain: hour\n---*/\nselect count(*) as n from bronze.clicks"
        arena = Arena(root / str(hours), sources, model)
        arena.land(
            f"clicks_{day(200)}.csv", f"select timestamp '2010-01-01' + to_hours(i) as ts from range({hours}) t(i)"
        )
        Timings().run(arena.command("varve"))
        print(
            f"| The log of {hours:,} hourly slices | {size(arena.project('varve') / 'lake/silver/staff/_delta_log'):,} |"
        )

    arena = Arena(root / "files", 'sources: {bronze.t: {files: "landing/t_{date}_*.csv"}}', "select 1 as one")
    log, before = arena.project("varve") / "lake/bronze/t/_delta_log", 0
    for numbers in (range(10_000), [10_000]):
        before = size(log)
        for number in numbers:
            (arena.root / f"landing/t_{day(0)}_{number}.csv").write_text(f"id\n{number}\n")
        Timings().run(arena.command("varve"))
    print(f"| One more file in a delivery of 10,000 | {size(log) - before:,} |")

    arena = Arena(root / "nights")
    arena.deliver([0], 5)
    with arena.kept_warm("varve") as run:
        for number in range(1, 401):
            run()
            for name in ("employees", "departments"):
                shutil.copy(
                    arena.root / f"landing/{name}_{day(0)}.csv", arena.root / f"landing/{name}_{day(number)}.csv"
                )
    print(f"| The checkpoints of three tables after 400 nights | {size(arena.project('varve'), '*.checkpoint.*'):,} |")


def files(root: Path, repeats: int) -> None:
    arenas = {str(count): Arena(root / str(count), EMPLOYEES % "", "select 1 as one") for count in (1, 80)}
    for count, arena in arenas.items():
        rows = 5_000_000 // int(count)
        for number in range(int(count)):
            arena.employees(0, f"from range({number * rows}, {(number + 1) * rows})")
            (arena.root / f"landing/employees_{day(0)}.csv").rename(
                arena.root / f"landing/employees_{day(0)}.{number}.csv"
            )
    timings = in_turns(arenas, repeats, "bronze.employees")
    report("Five million rows in 80 files", timings["80"], {"in one": timings["1"]})


def beside(root: Path, repeats: int) -> None:
    """A night in which one small source has news, and no model reads it."""
    arenas = {count: Arena(root / str(count), DAILY + NEWS) for count in (5, 500)}
    timings = {count: Timings() for count in arenas}
    for count, arena in arenas.items():
        chains(arena, count)
        Timings().run(arena.command("varve"))
    for number in range(2 * repeats + 1):
        for count, arena in arenas.items():
            (arena.root / f"landing/news_{day(number)}.csv").write_text(f"id\n{number}\n")
            timings[count].run(arena.command("varve"))
    report("One new file beside 500 idle models", timings[500], {"beside 5": timings[5]})


def teams(root: Path, repeats: int) -> None:
    """A job of one row, alone and while another process builds on the same lake."""
    arena = Arena(root, DAILY + NEWS)
    arena.deliver(range(30), 100_000)
    Timings().run(arena.command("varve"))
    alone, together = Timings(), Timings()
    for number in range(2 * (2 * repeats + 1)):
        (arena.root / f"landing/news_{day(number)}.csv").write_text(f"id\n{number}\n")
        job = [*arena.command("varve"), "bronze.news"]
        if number % 2:
            alone.run(job)
            continue
        with subprocess.Popen([*arena.command("varve"), "+silver.staff", "--force"], stdout=subprocess.DEVNULL) as long:
            time.sleep(2)
            together.run(job)
            assert long.poll() is None
            long.kill()
    report("A small job beside a long backfill", together, {"alone": alone})
