"""The case of importing a large dbt project."""

import json
import shutil
from pathlib import Path
from typing import Any

from bench import VARVE, Timings, report

MODELS = 2000


def node(kind: str, name: str, code: str, reads: list[str], **more: Any) -> dict[str, Any]:
    names = {"resource_type": kind, "name": name, "alias": name, "database": "db", "schema": "marts"}
    return {**names, "compiled_code": code, "depends_on": {"nodes": reads}, **more}


def dbt(root: Path, repeats: int) -> None:
    """Each model has thirty described columns, two inputs and three tests."""
    columns = {f"c{i}": {"description": f"The figure number {i}."} for i in range(30)}
    select = ",\n  ".join(f"coalesce(a.{column}, b.{column}) + 1 as {column}" for column in columns)
    nodes = {"m0": node("model", "m0", "select " + ", ".join(f"1 as {column}" for column in columns), [])}
    for number in range(1, MODELS):
        name, reads = f"m{number}", [f"m{number - 1}", f"m{number // 2}"]
        code = f'select {select}\nfrom "db"."marts"."{reads[0]}" a join "db"."marts"."{reads[1]}" b using (c0)'
        nodes[name] = node("model", name, code, reads, columns=columns, config={"materialized": "table"})
        for test, others in (("unique", []), ("not_null", []), ("relationships", reads[1:])):
            metadata = {"name": test, "kwargs": {"column_name": "c0", "field": "c0"}}
            nodes[test + name] = node("test", test + name, "", [*others, name], test_metadata=metadata)
    about = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "duckdb"}
    (root / "manifest.json").write_text(json.dumps({"metadata": about, "nodes": nodes, "sources": {}}))
    timings = Timings()
    for _ in range(repeats):
        shutil.rmtree(root / "varve", ignore_errors=True)
        timings.run([VARVE, "import", "dbt", str(root / "manifest.json"), "-p", str(root / "varve")])
    assert len(list((root / "varve/models/marts").iterdir())) == MODELS
    report("Importing 2,000 models with 6,000 tests", timings, {})
