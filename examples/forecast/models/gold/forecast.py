# ---
# kind: interval
# description: What each shop is expected to sell, as it was foreseen on each day.
# inputs: [{silver.daily_sales: [shop, day, amount]}]
# read: {silver.daily_sales: 7d}
# vars: [horizon]
# key: [shop, day]
# columns: {shop: string, day: date, expected: double}
# ---
from datetime import timedelta
from typing import Any

import pyarrow as pa

from trend import extend


def model(inputs: Any, context: Any) -> pa.Table:
    history = inputs["silver.daily_sales"].group_by("shop").aggregate([("day", "list"), ("amount", "list")])
    return pa.Table.from_pylist(
        [
            {
                "shop": shop["shop"],
                "day": context.slice + timedelta(days=ahead),
                "expected": extend(
                    [(day - context.slice).days for day in shop["day_list"]], shop["amount_list"], ahead
                ),
            }
            for shop in history.to_pylist()
            for ahead in range(1, context.vars["horizon"] + 1)
        ]
    )
