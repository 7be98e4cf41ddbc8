"""Loading on a standalone Spark cluster beside loading embedded. The cluster has this machine's cores, and only Spark's own jars."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench import HERE, VARVE, Arena, Timings, day

CORES = len(os.sched_getaffinity(0))
SOURCE = 'sources:\n  bronze.employees: {files: "landing/employees_{date}*.csv", engine: "${ENGINE}"}\n'
DRIVER = {"VARVE_JAVA_OPTS": "-Xmx512m"}


@contextmanager
def daemon(home: Path, *arguments: str) -> Iterator[None]:
    variables = {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    command = ["java", "-Xmx256m", "-Dspark.master.rest.enabled=false", "-cp", f"{home}/jars/*", *arguments]
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0
    ) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def standalone(home: Path) -> Iterator[str]:
    """Gives the address of a Master with one Worker."""
    Timings().run([VARVE, "--add-part", "spark"])
    app = HERE.parent / "varve-cli/target/app"
    (home / "jars").mkdir(parents=True)
    (home / "RELEASE").touch()
    # The part leaves out what it shares with the core.
    for jar in [*app.glob("parts/spark/*.jar"), *app.glob("lib/jackson-*.jar"), *app.glob("lib/slf4j-*.jar")]:
        if not jar.name.startswith("varve") and not (home / "jars" / jar.name).exists():
            (home / "jars" / jar.name).symlink_to(jar)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    here, master = ["--host", "127.0.0.1", "--webui-port", "0"], f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(daemon(home, "org.apache.spark.deploy.master.Master", *here, "--port", str(port)))
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        stack.enter_context(daemon(home, "org.apache.spark.deploy.worker.Worker", *here, "--memory", "2g", master))
        time.sleep(5)
        yield master


def delivery(root: Path, master: str, files: int, rows: int) -> Arena:
    arena = Arena(root, f'spark: {{master: "{master}", conf: {{spark.driver.host: 127.0.0.1}}}}\n{SOURCE}')
    arena.employees(0, f"from range({rows})")
    first = root / f"landing/employees_{day(0)}.csv"
    for number in range(1, files):
        shutil.copy(first, first.with_stem(f"{first.stem}_{number:05}"))
    return arena


def load(arena: Arena, engine: str, rows: int) -> Timings:
    project, timings = arena.project(engine), Timings()
    shutil.rmtree(project / "models")
    timings.run(run(project), ENGINE=engine, **DRIVER)
    counted = subprocess.check_output(
        [VARVE, "sql", "select count(*) from bronze.employees", "--format", "csv", "-p", str(project)],
        env=os.environ | {"ENGINE": engine},
    )
    assert int(counted.split()[-1]) == rows, counted
    return timings


def run(project: Path) -> list[str]:
    return [VARVE, "run", "-p", str(project)]


def loading(root: Path, _repeats: int) -> None:
    """Each run on Spark starts its own executor. What that costs is the time of one tiny file, which the rates leave out."""
    with standalone(root / "spark") as master:
        tiny, large = delivery(root / "tiny", master, 1, 10), delivery(root / "large", master, 16, 1_000_000)
        megabytes = sum(file.stat().st_size for file in (large.root / "landing").iterdir()) / 1e6
        for engine in ("duckdb", "spark"):
            start, whole = load(tiny, engine, 10), load(large, engine, 16_000_000)
            rate = megabytes / (whole.median - start.median) / CORES
            print(f"| {megabytes:.0f} MB on {engine} | {whole} | start {start}; {rate:.1f} MB/s a core |", flush=True)
        for files in (200, 2_000):
            arena = delivery(root / str(files), master, files, 10)
            whole, project, idle = load(arena, "spark", 10 * files), arena.project("spark"), Timings()
            idle.run(run(project), ENGINE="spark", **DRIVER)
            log = sum(file.stat().st_size for file in project.glob("lake/bronze/employees/_delta_log/*.json"))
            print(
                f"| {files:,} files | {whole}, {whole.processor:.1f} s of processor | {log / files:.0f} bytes of log a file; then idle {idle} |",
                flush=True,
            )
