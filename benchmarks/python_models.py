"""The cases of models in Python."""

import sys
from pathlib import Path

from bench import Arena, Timings, report

SOURCES = (
    f"python: {{command: '{sys.executable}'}}\n"
    'sources: {bronze.employees: {files: "landing/employees_{date}.csv", key: employee_id}}'
)
SQL = "/*---\nkind: snapshot\n---*/\nfrom bronze.employees"
PYTHON = """# ---
# kind: snapshot
# inputs: [bronze.employees]
# ---
def model(inputs, context):
    return inputs["bronze.employees"]
"""


def builds(root: Path, days: int, rows: int, repeats: int) -> dict[str, Timings]:
    """Times a model that passes its input on, in each language, over a source that is loaded already."""
    arena = Arena(root, SOURCES, SQL)
    (arena.project("varve") / "models/silver/python.py").write_text(PYTHON)
    for number in range(days):
        arena.employees(number, f"from range({rows})")
    Timings().run(arena.command("varve"))
    timings = {"staff": Timings(), "python": Timings()}
    for _ in range(repeats):
        for table, timing in timings.items():
            timing.run([*arena.command("varve"), f"silver.{table}", "--force"])
    return timings


def python(root: Path, repeats: int) -> None:
    large = builds(root / "large", 1, 1_000_000, repeats)
    report("A Python model that passes on a million rows", large["python"], {"in SQL": large["staff"]})
    few, many = (builds(root / str(days), days, 100, repeats)["python"] for days in (10, 410))
    print(f"| Each further slice of 100 rows | {(many.median - few.median) / 400 * 1000:.1f} ms | |")
