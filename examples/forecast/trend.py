from statistics import linear_regression


def extend(days: list[int], amounts: list[float], day: int) -> float:
    """Returns what the straight line through these amounts gives for a day."""
    if len(days) < 2:
        return amounts[0]
    slope, intercept = linear_regression(days, amounts)
    return round(intercept + slope * day, 2)
