"""The cases of the server: many clients at once, and the pages of a large project."""

import json
import os
import statistics
import subprocess
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench import DAILY, VARVE, Arena, Timings, day

CLIENTS, SECONDS, DAYS, ROWS = 50, 120, 10, 1000
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Every version of a day has all of its rows, and one salary for all.
WHOLE = "select count(*) as n, count(distinct salary) as salaries from silver.staff where _slice = '{}'"


@contextmanager
def served(arena: Arena) -> Iterator[tuple[str, int]]:
    """Builds the project and serves it. Gives the server's address, and its process id."""
    Timings().run(arena.command("varve"))
    command = [VARVE, "serve", "--port", "0", "--json", "-p", str(arena.project("varve"))]
    environment = os.environ | {"VARVE_TOKEN": "crowd"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())["url"], server.pid
        finally:
            server.terminate()


def call(url: str, body: dict[str, Any]) -> tuple[int, Any]:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Authorization": "Bearer crowd"})
    try:
        with DIRECT.open(request) as answer:
            return answer.status, json.load(answer)
    except urllib.error.HTTPError as refusal:
        return refusal.code, None


def correct(arena: Arena, number: int, salary: int) -> None:
    draft = arena.root / "landing/draft.tmp"
    draft.write_text("employee_id,department_code,salary\n" + "".join(f"{i},D1,{salary}\n" for i in range(ROWS)))
    draft.rename(arena.root / f"landing/employees_{day(number)}.csv")


def client(base: str, number: int, end: float) -> list[tuple[str, float]]:
    outcomes: list[tuple[str, float]] = []
    while (started := time.monotonic()) < end:
        if (len(outcomes) + number) % 10 == 0:
            status, run = call(base + "api/runs?wait=true", {})
            outcome = "run " + (run["state"] if run else str(status))
        else:
            status, rows = call(base + "api/sql", {"query": WHOLE.format(day(len(outcomes) % DAYS))})
            outcome = "query " + ("right" if rows == [{"n": ROWS, "salaries": 1}] else f"{status} {rows}")
        outcomes.append((outcome, time.monotonic() - started))
    return outcomes


def crowd(root: Path, _repeats: int) -> None:
    """Prints lines of its own."""
    arena = Arena(root)
    for number, _ in enumerate(arena.deliver(range(DAYS), ROWS)):
        correct(arena, number, 0)
    with served(arena) as (base, process), ThreadPoolExecutor(CLIENTS) as pool:
        end, megabytes = time.monotonic() + SECONDS, []
        clients = [pool.submit(client, base, number, end) for number in range(CLIENTS)]
        for second in range(1, SECONDS + 1):
            time.sleep(1)
            correct(arena, second % DAYS, second)
            megabytes.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) // 1024)
    outcomes = [outcome for each in clients for outcome in each.result()]
    counts = Counter(outcome for outcome, _ in outcomes)
    waits = [seconds for outcome, seconds in outcomes if outcome.startswith("query")]
    print(f"\n{CLIENTS} clients for {SECONDS} s: {dict(counts)}; a query's median {statistics.median(waits):.2f} s")
    print("Most memory in each 15 s, in MB:", [max(megabytes[at : at + 15]) for at in range(0, SECONDS, 15)])
    assert set(counts) == {"run succeeded", "query right"}


def fetch(url: str, shown: str) -> float:
    started = time.perf_counter()
    with DIRECT.open(urllib.request.Request(url, headers={"Authorization": "Bearer crowd"})) as answer:
        assert shown.encode() in answer.read()
    return time.perf_counter() - started


def pages(root: Path, _repeats: int) -> None:
    """Three tables of 4,000 days and 497 of three days. Prints a table of its own, in seconds."""
    arena = Arena(root, DAILY + '  bronze.small: {files: "landing/small_{date}.csv", key: id}\n')
    arena.deliver(range(4000), 5)
    for number in range(3):
        (root / f"landing/small_{day(number)}.csv").write_text("id,v\n1,1\n")
    for number in range(496):
        before = f"m{number - 1}" if number % 10 else "bronze.small"
        (arena.project("varve") / f"models/m{number}.sql").write_text(
            f"/*---\nkind: snapshot\n---*/\nselect id, v + {number} as v from {before}"
        )
    print("\n| Page | Median | Slowest | First after a run |\n|---|---|---|---|")
    with served(arena) as (base, _):
        table, last = "tables/silver.staff", day(3999)
        for path, shown in {"": "all 500 tables", table: last, f"{table}/slices/{last}": f"employees_{last}"}.items():
            waits, after_runs = [], []
            for _ in range(5):
                assert call(base + "api/runs?wait=true", {"select": ["m1"], "force": True})[1]["state"] == "succeeded"
                after_runs.append(fetch(base + path, shown))
            for _ in range(30):
                time.sleep(0.5)
                waits.append(fetch(base + path, shown))
            figures = statistics.median(waits), max(waits), statistics.median(after_runs)
            print(f"| /{path} | " + " | ".join(f"{seconds:.2f}" for seconds in figures) + " |", flush=True)
