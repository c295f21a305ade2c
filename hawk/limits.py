"""The largest inputs that Hawk accepts. Each is set above real use."""

from hawk.errors import InputError

ROWS = 5_000_000
COLUMNS = 20_000
SERIES = 500  # variables in one time-series analysis
LAG = 120
SURROGATES = 100_000
UNPACKED_BYTES = 2 * 1024**3


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse `count` of something, as in 'Too many rows in a.csv: 7, where the limit is 5.'"""
    if count > limit:
        raise InputError(f"Too many {what}: {count:,}, where the limit is {limit:,}. {remedy}")
