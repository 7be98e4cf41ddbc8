"""Runs a project's Python for Varve.

Each request is a line of JSON on standard input. Its answer is a line of JSON after a mark, among whatever the code
prints. Rows travel in files. A request brings all the project's code that it may run.
"""

import datetime
import decimal
import functools
import importlib.machinery
import json
import os
import re
import select
import signal
import sys
import threading
import traceback
import types
import uuid
import zoneinfo
from collections.abc import Iterable, Iterator, Mapping
from typing import Any


def stand_guard() -> None:
    """Returns in a child. The parent kills that, and all that it started, when the child ends or Varve does."""
    if os.getpgrp() != os.getpid():
        # A scheduler may kill Varve's whole group, and the parent has to outlive that.
        os.setsid()
    child = os.fork()
    if child == 0:
        os.setsid()
        return

    def kill() -> None:
        try:
            os.killpg(child, signal.SIGKILL)
        except OSError:
            pass

    def await_hang_up() -> None:
        requests = select.poll()
        requests.register(0, select.POLLHUP)
        requests.poll()
        kill()
        os.kill(child, signal.SIGKILL)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: kill())
    threading.Thread(target=await_hang_up, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    kill()
    os._exit(status if status >= 0 else 128 - status)


if hasattr(os, "fork"):
    stand_guard()

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    pa = None

ROWS_PER_BATCH = 100_000


class Mistake(Exception):
    """Has a message that needs no name of a class before it."""


def require_arrow() -> None:
    if pa is None or not hasattr(pa.RecordBatchReader, "from_stream"):
        raise Mistake(
            f"{sys.executable} has no pyarrow of version 15 or later. "
            "Install it there, or name another Python in varve.yaml, as in python: {command: .venv/bin/python}."
        )


@functools.cache
def compiled(path: str, text: str) -> types.CodeType:
    return compile(text, path, "exec", dont_inherit=True)


class ProjectCode:
    """Imports the project's modules from the texts of a recipe, and forgets them after the slice."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self.loaded: list[str] = []

    def find_spec(self, name: str, *_: Any) -> Any:
        path = name.replace(".", "/")
        origin = next((file for file in (f"{path}/__init__.py", f"{path}.py") if file in self.texts), None)
        if origin is None and not any(file.startswith(f"{path}/") for file in self.texts):
            return None
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader, origin=origin, is_package=origin != f"{path}.py")

    def create_module(self, _: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        self.loaded.append(module.__name__)
        if module.__spec__.origin:
            self.execute(module.__spec__.origin, module)

    def execute(self, path: str, module: types.ModuleType) -> None:
        module.__file__ = path
        exec(compiled(path, self.texts[path]), vars(module))

    def function(self, path: str, name: str, example: str) -> Any:
        module = sys.modules["varve_code"] = types.ModuleType("varve_code")
        module.__package__ = os.path.dirname(path).replace("/", ".")
        self.execute(path, module)
        if not callable(getattr(module, name, None)):
            raise Mistake(f"it has no function {name}. Write: def {example}:")
        return getattr(module, name)

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: Any) -> None:
        sys.meta_path.remove(self)
        for name in self.loaded:
            sys.modules.pop(name, None)


class Declared(Mapping[str, Any]):
    """What a header's setting lists. Any other name is a mistake, for which no default may stand in."""

    def __init__(self, setting: str, entries: dict[str, Any]) -> None:
        self.setting, self.entries = setting, entries

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            listed = ", ".join(self.entries) or "nothing"
            raise Mistake(f"{name!r} is not under {self.setting} in the header, which lists {listed}.")
        return self.entries[name.lower()]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.lower() in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def with_leaves(type: Any, change: Any) -> Any:
    def field(given: Any) -> Any:
        return given.with_type(with_leaves(given.type, change))

    if pa.types.is_struct(type):
        require_distinct([each.name for each in type])
        return pa.struct([field(each) for each in type])
    if pa.types.is_map(type):
        return pa.map_(field(type.key_field), field(type.item_field))
    if pa.types.is_list(type) or pa.types.is_fixed_size_list(type):
        return pa.list_(field(type.value_field))
    if pa.types.is_large_list(type):
        return pa.large_list(field(type.value_field))
    return with_leaves(type.value_type, change) if pa.types.is_dictionary(type) else change(type)


def require_distinct(names: list[str]) -> None:
    lowered = [name.lower() for name in names]
    for name in names:
        if not name or lowered.count(name.lower()) > 1:
            raise Mistake(f"the result has {f'two columns named {name}' if name else 'a column without a name'}.")


class Inputs(Declared):
    """Reads each input when it is asked for, with its times in the project's zone."""

    def __init__(self, files: dict[str, str], zone: str) -> None:
        super().__init__("inputs", files)
        self.zone = zone
        self.tables: dict[str, Any] = {}

    def _open(self, name: str) -> tuple[Any, Any]:
        def zoned(leaf: Any) -> Any:
            return pa.timestamp("us", self.zone) if pa.types.is_timestamp(leaf) else leaf

        file = pq.ParquetFile(super().__getitem__(name), pre_buffer=False)
        return file, pa.schema([(field.name, with_leaves(field.type, zoned)) for field in file.schema_arrow])

    def __getitem__(self, name: str) -> Any:
        if name not in self.tables:
            file, schema = self._open(name)
            self.tables[name] = conformed(file.read(), schema)
        return self.tables[name]

    def batches(self, name: str, rows: int = ROWS_PER_BATCH) -> Any:
        """Returns a RecordBatchReader, which gives at least one batch."""
        file, schema = self._open(name)
        if file.metadata.num_rows == 0:
            return pa.RecordBatchReader.from_batches(schema, [pa.RecordBatch.from_pylist([], schema)])
        groups = (file.iter_batches(rows, [group]) for group in range(file.num_row_groups))
        return pa.RecordBatchReader.from_batches(
            schema, (conformed(batch, schema) for group in groups for batch in group)
        )


def conformed(rows: Any, schema: Any) -> Any:
    if rows.schema == schema:
        return rows
    columns = []
    for field in schema:
        column = rows.column(field.name)
        try:
            if pa.types.is_dictionary(column.type):
                column = column.cast(pa.dictionary(column.type.index_type, field.type))
            columns.append(column if column.type == field.type else column.cast(field.type))
        except pa.ArrowException as e:
            raise Mistake(f"the column {field.name} cannot be stored as {field.type}: {e}") from None
    return type(rows).from_arrays(columns, schema=schema)


def storable(column: str, leaf: Any) -> Any:
    is_ = pa.types
    if is_.is_timestamp(leaf):
        return pa.timestamp("us", leaf.tz and "UTC")
    if is_.is_decimal(leaf) and leaf.precision <= 38 and 0 <= leaf.scale <= leaf.precision:
        return pa.decimal128(leaf.precision, leaf.scale)
    if is_.is_date(leaf):
        return pa.date32()
    if is_.is_float16(leaf):
        return pa.float32()
    if str(leaf) == "string_view":
        return pa.large_string()
    if str(leaf) == "binary_view" or is_.is_fixed_size_binary(leaf):
        return pa.large_binary()
    if re.fullmatch(r"null|bool|u?int\d+|float|double|(large_)?(string|binary)", str(leaf)):
        return leaf
    raise Mistake(
        f"the column {column} has the type {leaf}, which a Delta table lacks. Cast it to a number or to text."
    )


def stored_schema(schema: Any) -> Any:
    """Leaves out the row numbers that pandas adds to a frame that was filtered."""
    fields = [field for field in schema if not re.fullmatch(r"__index_level_\d+__", field.name)]
    if any(field not in fields and not pa.types.is_integer(field.type) for field in schema):
        raise Mistake("the frame's index has labels and no name. Make it a column with reset_index(names=...).")
    require_distinct([field.name for field in fields])
    return pa.schema([(each.name, with_leaves(each.type, functools.partial(storable, each.name))) for each in fields])


def is_arrow(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def stream_of(rows: Any) -> Any:
    try:
        # Through the C interface, an exception in the code behind a reader would lose its place.
        stream = rows if isinstance(rows, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(rows)
    except pa.ArrowInvalid as e:
        advice = "Call to_frame() on it." if hasattr(rows, "to_frame") else e
        raise Mistake(f"a {type(rows).__name__} does not make a table. {advice}") from None
    for index in (stream.schema.pandas_metadata or {}).get("index_columns", []):
        # Of an index that counts evenly, pandas passes on only the bounds.
        if isinstance(index, dict) and index["name"] is not None and str(index["name"]) not in stream.schema.names:
            table, values = stream.read_all(), range(index["start"], index["stop"], index["step"])
            if len(values) != table.num_rows:
                raise Mistake(f"the index {index['name']} has been lost. Call reset_index() on the frame.")
            return table.append_column(str(index["name"]), pa.array(values, pa.int64())).to_reader()
    return stream


def yielded(result: Iterable[Any]) -> Iterator[Any]:
    if (yield from result) is not None:  # type: ignore[func-returns-value]
        raise Mistake("it has both yield and return with a value, which Python throws away. Yield that value too.")


def parts_of(result: Any) -> Iterator[Any]:
    is_many = isinstance(result, Iterator | list | tuple) and not is_arrow(result)
    for part in yielded(result) if is_many else [result]:
        if not is_arrow(part):
            advice = {
                "LazyFrame": "Call collect() on it.",
                "dict": f"Make a table with pyarrow.{'Table.from_pylist(rows)' if is_many else 'table(columns)'}.",
            }.get(type(part).__name__, "Return a table of pyarrow, Polars or pandas, or yield several.")
            given = "None" if part is None else f"a {type(part).__name__}"
            raise Mistake(f"model gave {given}{' among its parts' if is_many else ''}. {advice}")
        yield stream_of(part)


def write(parts: Iterable[Any], path: str) -> Any:
    """Returns the columns that were written, which are none if there is no file."""
    writer, schema, first = None, pa.schema([]), pa.schema([])
    try:
        for part in parts:
            own = stored_schema(part.schema)
            first = first or own
            for batch in (batch for batch in part if batch.num_rows and own):
                if writer is None:
                    schema = own
                    writer = pq.ParquetWriter(
                        path, schema, compression="none", use_dictionary=False, write_statistics=False
                    )
                for field in (*schema, *own):
                    if not (field.name in schema.names and field.name in own.names and fits(own, schema, field.name)):
                        raise Mistake(
                            f"the tables that it yields differ in the column {field.name}. Give all one schema."
                        )
                writer.write_batch(conformed(batch, schema), ROWS_PER_BATCH)
    finally:
        if writer is not None:
            writer.close()
    if writer is None and first:
        pq.write_table(first.empty_table(), path)
    return schema or first


def fits(given: Any, wanted: Any, name: str) -> bool:
    types = [str(schema.field(name).type).replace("large_", "") for schema in (given, wanted)]
    return types[0] in (types[1], "null")


def is_untyped(type: Any) -> bool:
    return bool(type != with_leaves(type, lambda leaf: pa.string() if pa.types.is_null(leaf) else leaf))


def value_of(tagged: Any, zone: str) -> Any:
    if isinstance(tagged, list):
        return [value_of(item, zone) for item in tagged]
    if not isinstance(tagged, dict):
        return tagged
    if "time" in tagged:
        return datetime.datetime.fromisoformat(tagged["time"]).astimezone(zoneinfo.ZoneInfo(zone))
    return datetime.date.fromisoformat(tagged["date"]) if "date" in tagged else decimal.Decimal(tagged["decimal"])


class Context:
    """What a slice knows besides its inputs."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.slice, self.start, self.end, self.watermark = (
            values.pop(name, None) for name in ("slice", "start", "end", "watermark")
        )
        self.vars = Declared("vars", values)

    @property
    def today(self) -> Any:
        return self.vars["today"]


def require_tracked(before: set[str], root: str) -> None:
    """An editable install or PYTHONPATH can bring in code of the project's that the recipe does not have."""
    for name in sorted(set(sys.modules) - before):
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(root + os.sep) and "-packages" not in file:
            if not file.startswith((sys.prefix + os.sep, sys.base_prefix + os.sep)):
                for each in set(sys.modules) - before:
                    if each.partition(".")[0] == name.partition(".")[0]:
                        del sys.modules[each]
                raise Mistake(
                    f"{os.path.relpath(file, root)} is imported as {name}, so an edit of it would go unseen. "
                    "Import it with an import statement, by its path from the project's folder."
                )


def model(request: dict[str, Any], code: ProjectCode) -> dict[str, Any]:
    require_arrow()
    os.chdir(request["folder"])
    before = set(sys.modules)
    context = Context({name: value_of(value, request["zone"]) for name, value in request["values"].items()})
    function = code.function(request["file"], "model", "model(inputs, context)")
    schema = write(parts_of(function(Inputs(request["inputs"], request["zone"]), context)), request["output"])
    require_tracked(before, request["root"])
    return {"columns": len(schema), "untyped": [field.name for field in schema if is_untyped(field.type)]}


def as_json(record: Mapping[str, Any]) -> str:
    """A decimal keeps its digits, and becomes a number."""
    numbers = []

    def plain(value: Any) -> Any:
        if isinstance(value, decimal.Decimal) and value.is_finite():
            numbers.append(value)
            return f"{MARK}{value:f}"
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, uuid.UUID):
            return str(value)
        if isinstance(value, Mapping):
            return dict(value)
        raise Mistake(f"a record holds a {type(value).__name__}, which JSON lacks. Convert it, or yield Arrow batches.")

    text = json.dumps(record, default=plain)
    return re.sub(f'"{MARK}([^"]*)"', r"\1", text) if numbers else text


def fetch(request: dict[str, Any], code: ProjectCode) -> dict[str, Any]:
    sys.path.insert(0, request["root"])
    context = types.SimpleNamespace(
        state=json.loads(request["state"]), today=datetime.date.fromisoformat(request["today"])
    )
    result = code.function(request["file"], "fetch", "fetch(context)")(context)
    if is_arrow(result) or isinstance(result, Mapping | str) or not isinstance(result, Iterable):
        result = [result]
    files: list[str] = []
    lines = None
    for item in (each for page in yielded(result) for each in (page if isinstance(page, list) else [page])):
        if isinstance(item, Mapping):
            if lines is None:
                files.append(os.path.join(request["folder"], f"{len(files)}.jsonl"))
                lines = open(files[-1], "w")
            lines.write(as_json(item) + "\n")
        elif is_arrow(item):
            require_arrow()
            path = os.path.join(request["folder"], f"{len(files)}.parquet")
            if write([stream_of(item)], path) and pq.read_metadata(path).num_rows:
                files.append(path)
                if lines is not None:
                    lines.close()
                lines = None
        else:
            given = "None" if item is None else f"a {type(item).__name__}"
            raise Mistake(f"fetch gave {given}. Yield a dictionary for each record, or Arrow batches.")
    if lines is not None:
        lines.close()
    try:
        state = json.dumps(context.state, allow_nan=False)
    except (TypeError, ValueError) as e:
        raise Mistake(f"context.state cannot be stored as JSON: {e}. Keep a date as text, with isoformat().") from None
    if not isinstance(context.state, dict) or json.loads(state) != context.state:
        raise Mistake(
            "context.state would come back changed. It must be a dictionary with texts as keys, and no tuples."
        )
    return {"files": files, "state": state}


def check(request: dict[str, Any], code: ProjectCode) -> dict[str, Any]:
    for path, text in code.texts.items():
        compiled(path, text)
    if request["function"] not in compiled(request["file"], code.texts[request["file"]]).co_names:
        raise Mistake(f"it has no function {request['function']}.")
    return {}


def call(request: dict[str, Any], code: ProjectCode) -> dict[str, Any]:
    """Runs code of Varve's own that needs one of the project's libraries."""
    return {"result": code.function(request["file"], "main", "main(argument)")(request["argument"])}


def describe(error: BaseException, request: dict[str, Any]) -> dict[str, Any]:
    """Returns the message, and the places in the project's code through which it came, the innermost first."""
    root = request["root"] + os.sep
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error) if isinstance(error, Mistake) else f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1))
        message = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, ModuleNotFoundError):
        message += (
            f". Install it for {sys.executable}. A module of the project needs an import statement "
            "with its whole path, such as: from models.gold.helper import x."
        )
    elif isinstance(error, FileNotFoundError) and request["task"] == "model":
        message += ". A model reads only its inputs, so make the file a source."
    places = [
        (file.removeprefix(root), line)
        for file, line in reversed(frames)
        if file in request["code"] or (file.startswith(root) and not file.startswith(sys.prefix + os.sep))
    ]
    return {"error": message, "places": list(dict.fromkeys(places))}


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), encoding="utf-8"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for line in requests:
        request = json.loads(line)
        code = ProjectCode(request["code"])
        try:
            with code:
                answer = {"model": model, "fetch": fetch, "check": check, "call": call}[request["task"]](request, code)
        except BaseException as error:
            answer = describe(error, request)
        with open(answers, "w", closefd=False) as out:
            out.write(f"{MARK}{json.dumps(answer)}\n")
    os._exit(0)


MARK = os.environ.pop("VARVE_MARK")
serve()
