"""The SQL port beside PostgreSQL, with the same table and the same JDBC client."""

import json
import os
import subprocess
from pathlib import Path

from bench import VARVE, Timings, java, report
from feeds import postgres

ALL = "select id, updated_at, customer, amount, paid from orders"
SMALL = "select count(*), sum(amount) from small where id < {}"


def sqlport(root: Path, repeats: int) -> None:
    (root / "varve.yaml").write_text("readers: {analysts: {password: loopback, tables: [orders, small]}}\n")
    with postgres(root) as theirs:
        (root / "load").mkdir()
        (root / "load/varve.yaml").write_text(
            f"lake: ../staging\nsources: {{loaded: {{jdbc: {{url: '{theirs}', table: orders}}}}}}\n"
        )
        Timings().run([VARVE, "run", "-p", str(root / "load")])
        Timings().run(
            [
                VARVE,
                "sql",
                ALL.replace("orders", "loaded"),
                "-o",
                str(root / "orders.parquet"),
                "-p",
                str(root / "load"),
            ]
        )
        Timings().run([VARVE, "load", "orders", str(root / "orders.parquet"), "-p", str(root)])
        Timings().run([VARVE, "sql", f"create table small as {ALL} limit 1000", "-p", str(root)])
        command = [VARVE, "serve", "--port", "0", "--sql-port", "0", "--json", "-p", str(root)]
        environment = os.environ | {"VARVE_JAVA_OPTS": "-Xmx256m"}
        with (
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
            subprocess.Popen(java("JdbcReader"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client,
        ):
            try:
                assert server.stdout
                ours = "jdbc:" + json.loads(server.stdout.readline())["sql_url"] + "?user=analysts&password=loopback"
                compare(client, ours, theirs, server.pid, repeats)
            finally:
                server.terminate()


def compare(client: "subprocess.Popen[str]", ours: str, theirs: str, process: int, repeats: int) -> None:
    def read(url: str, query: str, timings: Timings) -> str:
        assert client.stdin and client.stdout
        print(url, query, sep="\t", file=client.stdin, flush=True)
        seconds, digest = client.stdout.readline().split()
        timings.seconds.append(float(seconds))
        return str(digest)

    def peak() -> int:
        return int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024

    first, varve, peer, larger, small = (Timings() for _ in range(5))
    for turn in range(3 + repeats):
        warm = turn >= 3
        assert read(ours, ALL, varve if warm else first) == read(theirs, ALL, peer if warm else Timings())
    varve.megabytes = peak()
    report("A million rows through the SQL port", varve, {"PostgreSQL": peer})
    report("The first time after a start", Timings(first.seconds[:1]), {"PostgreSQL": peer})
    read(ours, ALL + ", generate_series(1, 10)", larger)
    larger.megabytes = peak()
    report("Ten million rows", larger, {"one million": varve})
    for number in range(200):
        read(ours, SMALL.format(number), small if number >= 100 else Timings())
    print(f"| A small query | {small.median * 1000:.0f} ms; slowest of 100 {max(small.seconds) * 1000:.0f} ms | |")
