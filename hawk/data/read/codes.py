"""Numbers that stand for a missing value, such as -999."""

import numpy as np

from hawk.core.wording import counted, listed
from hawk.data.read.table import Table

_CODES = (
    *(-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999),
    *(-32767, -32768, 99.99, 999, 999.9, 9999, 9999.9, 99999, 999999, 1e20, -1e20),
)
FILL = 1e30  # fill values, such as NetCDF's 9.97e36, lie beyond this; measurements do not
_VALUES_AT_ONCE = 100_000  # so that the second pass over them finds them in the cache


def mask_codes(table: Table, declared: list[float]) -> None:
    """Blank out the declared missing codes, the usual ones where they stand apart, and infinity."""
    found: dict[float, list[str]] = {}
    count = 0
    for name, column in table.frame.items():
        if column.dtype.kind not in "fiu" or column.empty:
            continue
        values = column.to_numpy()
        missing = _coded(values, declared)
        if missing is not None and missing.any():
            for code in np.unique(values[missing])[:5]:
                found.setdefault(float(code), []).append(str(name))
            count += int(missing.sum())
            table.frame[name] = np.where(missing, np.nan, values)
    if found:
        names = dict.fromkeys(name for names in found.values() for name in names)
        table.notes.append(
            f"In {table.label}, {listed((f'{code:g}' for code in found), most=5)} was read as "
            f"missing: {counted(count, 'value')} of {listed(names, most=5)}."
        )


def mask_coded_cells(values: np.ndarray) -> int:
    """As `mask_codes`, in place, for the many columns of a field. Tells how many were blanked."""
    is_suspect = np.zeros(values.shape[1], bool)
    for code in codes_between(*extremes(values)):
        is_suspect |= is_code(values, code).any(axis=0)
    count = 0
    for column in np.flatnonzero(is_suspect):
        if (missing := _coded(values[:, column], [])) is not None:
            values[missing, column] = np.nan
            count += int(missing.sum())
    return count


def is_code(values: np.ndarray, code: float) -> np.ndarray:
    """Equal to the code, also after a trip through single precision."""
    with np.errstate(over="ignore"):
        return (values == code) | (values == float(np.float32(code)))


def _coded(values: np.ndarray, declared: list[float]) -> np.ndarray | None:
    low, high = extremes(values)
    usual = codes_between(low, high)
    if not (declared or usual or max(-low, high) >= FILL):
        return None
    missing = np.abs(values) >= FILL if max(-low, high) >= FILL else np.zeros(len(values), bool)
    for code in declared:
        missing |= is_code(values, code)
    for code in usual:
        hits = is_code(values, code)
        if hits.any():
            others = values[~hits & ~missing] / code
            is_apart = not (others > 0.5).any()
            # Among real values, a code shows as a pile where its neighbours are few.
            is_piled = code < 0 and hits.sum() >= 3 * (1 + (abs(others - 1) < 0.05).sum())
            if is_apart or is_piled:
                missing |= hits
    return missing


def codes_between(low: float, high: float) -> list[float]:
    """The usual codes that values with these extremes could hold, the largest first."""
    inside = (code for code in _CODES if low - 1e-6 * abs(code) <= code <= high + 1e-6 * abs(code))
    return sorted(inside, key=abs, reverse=True)


def extremes(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of some values, of which any may be NaN."""
    flat = values.ravel("K")
    blocks = (flat[at : at + _VALUES_AT_ONCE] for at in range(0, len(flat), _VALUES_AT_ONCE))
    ends = np.array([(np.fmin.reduce(block), np.fmax.reduce(block)) for block in blocks], float)
    return float(np.fmin.reduce(ends[:, 0])), float(np.fmax.reduce(ends[:, 1]))
