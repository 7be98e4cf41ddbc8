"""Translates queries and expressions for DuckDB."""

from typing import Any

try:
    import sqlglot
    from sqlglot import exp
except ImportError:
    AVAILABLE = False
else:
    AVAILABLE = True


def has_fraction(value: Any) -> bool:
    value = value.unnest()
    if isinstance(value, exp.Cast):
        return value.to.this in exp.DataType.REAL_TYPES
    if isinstance(value, exp.Literal):
        return not value.is_int
    if isinstance(value, exp.Add | exp.Sub | exp.Mul | exp.Div):
        return has_fraction(value.left) or has_fraction(value.right)
    return isinstance(value, exp.Avg) or (
        isinstance(value, exp.Sum | exp.Nullif | exp.Coalesce) and has_fraction(value.this)
    )


def translate(sql: str, dialect: str) -> dict[str, Any]:
    try:
        tree = sqlglot.parse_one(sql, read=dialect)
        divides = False
        # sqlglot makes 7 / 2 into 3.5 where it was 3. DuckDB's // cuts off only between whole numbers, as those do.
        for division in reversed(list(tree.find_all(exp.Div))):
            if division.args.get("typed") and not has_fraction(division):
                whole = division.replace(exp.IntDiv(this=division.this, expression=division.expression))
                tree, divides = whole if division is tree else tree, True
        is_query = isinstance(tree, exp.Query)
        text = tree.sql(
            "duckdb", pretty=is_query, unsupported_level=sqlglot.ErrorLevel.RAISE, normalize_functions="lower"
        )
        return {"sql": text, "divides": divides}
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        return {"error": str(error).splitlines()[0]}


def main(argument: dict[str, Any]) -> list[dict[str, Any]] | None:
    return [translate(sql, argument["dialect"]) for sql in argument["texts"]] if AVAILABLE else None
