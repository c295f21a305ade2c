"""The largest inputs that Hawk accepts. Each is set above real use."""

from hawk.core.errors import InputError

ROWS = 5_000_000
COLUMNS = 20_000
VALUES = 250_000_000  # rows × columns held at once
SERIES = 500  # variables in one time-series analysis
LAG = 120
SURROGATES = 100_000
UNPACKED_BYTES = 2 * 1024**3
WORKBOOK_BYTES = 512 * 1024**2  # unpacked; a workbook costs far more to parse than text


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse `count` of something, as in 'Too many rows in a.csv: 7, where the limit is 5.'"""
    if count > limit:
        raise InputError(f"Too many {what}: {count:,}, where the limit is {limit:,}. {remedy}")


def require_table(rows: int, columns: int, label: str) -> None:
    remedy = "Keep only the period and the variables that you need."
    require_at_most(rows, ROWS, f"rows in {label}", remedy)
    require_at_most(columns, COLUMNS, f"columns in {label}", remedy)
    require_at_most(rows * columns, VALUES, f"values in {label}", remedy)
