"""Projects with made-up data, and the means to time and check whoever works on them."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

import duckdb
from deltalake import DeltaTable

HERE = Path(__file__).resolve().parent
VARVE = str(HERE.parent / "varve")
# Another build's launcher, which then takes turns with this one.
BEFORE = os.environ.get("VARVE_BEFORE", "")
RIVALS = ["before"] if BEFORE else []
OPENS = ["java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar"]
DAILY = """sources:
  bronze.employees: {files: "landing/employees_{date}.csv", key: employee_id}
  bronze.departments: {files: "landing/departments_{date}.csv", key: department_code}
"""
STAFF = """/*---
kind: snapshot
key: employee_id
---*/
select e.*, d.name as department from bronze.employees e left join bronze.departments d using (department_code)
"""


def day(number: int) -> str:
    return str(date(2010, 1, 1) + timedelta(number))


def java(main: str) -> list[str]:
    path = [HERE / "target/classes", HERE.parent / "varve-core/target/classes", (HERE / "target/classpath").read_text()]
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENS]
    return ["java", *opens, "-cp", ":".join(map(str, path)), f"dev.varve.benchmarks.{main}"]


@dataclass
class Timings:
    seconds: list[float] = field(default_factory=list)
    megabytes: int = 0
    processor: float = 0

    def run(self, command: Sequence[str], **environment: str) -> None:
        """Times a whole process, and notes its peak memory and its time on a processor."""
        started = time.perf_counter()
        process = subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        errors = process.stderr.read().decode() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed: {errors[-2000:]}")
        self.seconds.append(time.perf_counter() - started)
        self.megabytes = max(self.megabytes, usage.ru_maxrss // 1024)
        self.processor += usage.ru_utime + usage.ru_stime

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def __str__(self) -> str:
        return f"{self.median:.2f} s" + (f", {self.megabytes} MB" if self.megabytes else "")


def report(case: str, ours: Timings, others: dict[str, Timings]) -> None:
    ratios = "; ".join(f"{name} {other}: **{ours.median / other.median:.2f}**" for name, other in others.items())
    print(f"| {case} | {ours} | {ratios} |", flush=True)


class Arena:
    """One landing folder, and a project over it for each contender."""

    def __init__(self, root: Path, sources: str = DAILY, model: str = STAFF) -> None:
        self.root, self.sources, self.model = root, sources, model
        (root / "landing").mkdir(parents=True)

    def land(self, name: str, query: str) -> None:
        self.land_all([(name, query)])

    def land_all(self, files: Sequence[tuple[str, str]]) -> None:
        # In a process of its own: a child's peak memory would otherwise count this one's.
        code = "import duckdb, sys; duckdb.sql('set enable_progress_bar = false'); duckdb.sql(sys.stdin.read())"
        script = ";".join(f"copy ({query}) to '{self.root / 'landing' / name}'" for name, query in files)
        subprocess.run([sys.executable, "-c", code], input=script, text=True, check=True)

    def employees(self, number: int, ids: str) -> None:
        self.land(
            f"employees_{day(number)}.csv",
            f"""select i as employee_id, 'First' || hash(i) % 5000 as first_name, 'Last' || hash(i + 1) % 20000 as last_name,
                  'user' || i || '@example.org' as email, 'D' || hash(i + 2) % 500 as department_code,
                  date '2000-01-01' + (hash(i + 3) % 7000)::int as hired, (3000000 + hash(i + {number}) % 9000000) / 100 as salary,
                  hash(i + 4) % 10 > 0 as active from ({ids}) t(i)""",
        )

    def deliver(self, numbers: Sequence[int], rows: int) -> list[str]:
        """Lands each day's exports. They are copies of the first, which no contender can make use of."""
        first, landing = numbers[0], self.root / "landing"
        self.employees(first, f"from range({rows})")
        self.land(
            f"departments_{day(first)}.csv",
            "select 'D' || i as department_code, 'Department ' || i as name from range(500) t(i)",
        )
        for number in numbers[1:]:
            for name in ("employees", "departments"):
                shutil.copy(landing / f"{name}_{day(first)}.csv", landing / f"{name}_{day(number)}.csv")
        return [day(number) for number in numbers]

    def project(self, who: str) -> Path:
        folder = self.root / who
        if not folder.exists():
            (folder / "models/silver").mkdir(parents=True)
            (folder / "landing").symlink_to(self.root / "landing")
            (folder / "varve.yaml").write_text(self.sources)
            (folder / "models/silver/staff.sql").write_text(self.model)
        return folder

    def forget_idle_run(self) -> None:
        """Makes the next run plan all tables, as the first one after a change does."""
        (self.project("varve") / "lake/_varve/cache/index").unlink(missing_ok=True)

    def clear(self, who: str) -> None:
        shutil.rmtree(self.project(who) / "lake", ignore_errors=True)

    def command(self, who: str, days: Sequence[str] = ()) -> list[str]:
        folder = str(self.project(who))
        if who in ("varve", "before", "alone"):
            return [BEFORE if who == "before" else VARVE, "run", "-p", folder]
        return (
            [*java("SparkPeer"), folder, *days]
            if who == "spark"
            else [sys.executable, str(HERE / "peers.py"), who, folder, *days]
        )

    @contextmanager
    def kept_warm(self, who: str) -> Iterator[Callable[[], None]]:
        """Gives a function that runs the project in one lasting process, through the Java API."""
        command = [*java("WarmRuns"), str(self.project(who))]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as kept:

            def run() -> None:
                assert kept.stdin and kept.stdout
                print(file=kept.stdin, flush=True)
                assert kept.stdout.readline() == "true\n"

            yield run

    def check_same_rows(self, contenders: Sequence[str]) -> None:
        digests = {who: self.digest(who) for who in contenders}
        if len(set(digests.values())) > 1:
            sys.exit(f"The contenders disagree: {digests}")

    def digest(self, who: str) -> str:
        table = self.project(who) / "lake/silver/staff"
        files = [str(file) for file in table.glob("*/*.parquet")] if who == "floor" else DeltaTable(table).file_uris()
        rows = duckdb.read_parquet(files, hive_partitioning=True)
        columns = ", ".join(sorted(set(rows.columns) - {"_inserted_at", "_sources"}))
        return str(rows.aggregate(f"count(*), sum(hash(concat_ws('|', {columns})))").fetchone())
