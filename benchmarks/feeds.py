"""A million rows from Kafka and from PostgreSQL, each started here on loopback."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deltalake import DeltaTable

from bench import VARVE, Arena, Timings, java

ROWS = 1_000_000
ORDERS = f"""create table orders as select i as id, timestamptz '2020-01-01' + i * interval '30 s' as updated_at,
  'customer' || i % 9999 as customer, (i % 100000 / 100.0)::numeric(10,2) as amount, i % 7 = 0 as paid from generate_series(1, {ROWS}) i"""


def free_port() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def measure(case: str, root: Path, part: str, source: str, repeats: int) -> None:
    arena, timings = Arena(root, f"sources: {{t: {source}}}", "select 1 as one"), Timings()
    Timings().run([VARVE, "--add-part", part])
    for _ in range(repeats):
        arena.clear("varve")
        timings.run(arena.command("varve"), VARVE_JAVA_OPTS="-Xmx512m")
        assert DeltaTable(arena.project("varve") / "lake/default/t").to_pyarrow_dataset().count_rows() == ROWS
    print(f"| {case} | {timings} | {ROWS / timings.median:,.0f} a second |", flush=True)


def kafka(root: Path, repeats: int) -> None:
    command = [*java("FilledBroker"), str(root), free_port(), free_port(), str(ROWS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as broker:
        try:
            assert broker.stdout
            address = next(line.strip() for line in broker.stdout if line.startswith("127.0.0.1:"))
            source = f"{{kafka: {{servers: '{address}', topic: clicks}}, delivery: events, event_time: ts}}"
            measure("A million Kafka records", root, "kafka", source, repeats)
        finally:
            broker.kill()


@contextmanager
def postgres(root: Path) -> Iterator[str]:
    """Starts a PostgreSQL that has the table orders, and gives its JDBC address. It needs initdb on the PATH."""
    programs, port, data = Path(shutil.which("initdb") or "initdb").resolve().parent, free_port(), str(root / "data")
    user = "nobody" if os.geteuid() == 0 else None
    root.chmod(0o777)

    def run(program: str, *arguments: str) -> None:
        subprocess.run([programs / program, *arguments], user=user, cwd=root, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-D", data, "-U", "varve", "-A", "trust", "--no-sync")
    run("pg_ctl", "start", "-D", data, "-l", str(root / "log"), "-o", f"-h 127.0.0.1 -p {port} -k ''")
    try:
        run("psql", "-h", "127.0.0.1", "-p", port, "-U", "varve", "-c", ORDERS, "postgres")
        yield f"jdbc:postgresql://127.0.0.1:{port}/postgres?user=varve"
    finally:
        run("pg_ctl", "stop", "-D", data, "-m", "immediate")


def database(root: Path, repeats: int) -> None:
    with postgres(root) as url:
        source = f"{{jdbc: {{url: '{url}', table: orders}}, delivery: delta, key: id, watermark: {{column: updated_at, lookback: 1d}}}}"
        measure("A million database rows", root, "jdbc", source, repeats)
