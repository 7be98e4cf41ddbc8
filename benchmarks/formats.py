"""The same million rows in each format that Varve reads."""

import csv
import subprocess
import zipfile
from pathlib import Path

from bench import Arena, Timings, day, java, report
from growth import EMPLOYEES

WIDTHS = {
    "employee_id": 8,
    "first_name": 10,
    "last_name": 10,
    "email": 24,
    "department_code": 5,
    "hired": 10,
    "salary": 10,
    "active": 5,
}
SETTINGS = {
    "csv": "",
    "zip": "",
    "txt": f", format: fixed, layouts: [{{columns: {list(WIDTHS)}, widths: {list(WIDTHS.values())}}}]",
    "xml": ", records: Staff.Employee",
    "avro": "",
    "xlsx": "",
    "xls": "",
}


def resave(source: Path, target: Path) -> None:
    if target.suffix == ".zip":
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(source, source.name)
    elif target.suffix == ".txt":
        with source.open() as rows, target.open("w") as file:
            for row in csv.DictReader(rows):
                print("".join(row[name].ljust(width) for name, width in WIDTHS.items()), file=file)
    elif target.suffix == ".xml":
        with source.open() as rows, target.open("w") as file:
            print("<Staff>", file=file)
            for row in csv.DictReader(rows):
                print("<Employee>", *(f"<{name}>{row[name]}</{name}>" for name in row), "</Employee>", file=file)
            print("</Staff>", file=file)
    else:
        subprocess.run([*java("Resaved"), str(source), str(target)], check=True)


def formats(root: Path, repeats: int) -> None:
    """The heap is too small to hold the rows."""
    arenas = {name: Arena(root / name, EMPLOYEES % more, "from bronze.employees") for name, more in SETTINGS.items()}
    arenas["csv"].employees(0, "from range(1000000)")
    files = {name: arena.root / f"landing/employees_{day(0)}.{name}" for name, arena in arenas.items()}
    others = list(arenas)[1:]
    for name in others:
        resave(files["csv"], files[name])
    timings = {name: Timings() for name in arenas}
    for _ in range(repeats):
        for name, arena in arenas.items():
            arena.clear("varve")
            timings[name].run([*arena.command("varve"), "bronze.employees"], VARVE_JAVA_OPTS="-Xmx128m")
    for name in others:
        report(f"A million rows as {name}", timings[name], {"as CSV": timings["csv"]})
