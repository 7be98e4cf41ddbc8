"""Pages through the sales that have come since the last run."""

import json
import os
from collections.abc import Iterator
from typing import Any
from urllib.request import urlopen


def fetch(context: Any) -> Iterator[dict[str, Any]]:
    while True:
        with urlopen(f"{os.environ['SALES_API']}/sales?after={context.state.get('after', 0)}", timeout=30) as answer:
            page = json.load(answer)
        if not page:
            return
        yield from page
        context.state["after"] = page[-1]["id"]
