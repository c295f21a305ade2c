"""Whether a richer fit of a cycle or trend is better than chance, in series that have memory."""

from collections.abc import Iterator, Sequence

import numpy as np


def alike_in_gaps(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray | slice]]:
    """The rows that hold values, with the columns that have just those."""
    present = ~np.isnan(values)
    if present.all():
        yield np.arange(len(values)), slice(None)
        return
    groups: dict[bytes, list[int]] = {}
    for column, pattern in enumerate(np.packbits(present.T, axis=1)):
        groups.setdefault(pattern.tobytes(), []).append(column)
    for columns in groups.values():
        if present[:, columns[0]].any():
            yield np.flatnonzero(present[:, columns[0]]), np.array(columns)


def prewhitened_squares(follows: np.ndarray, left: np.ndarray) -> np.ndarray:
    """The sum of squares that the step before does not explain, so that memory is no signal."""
    if 2 * follows.sum() < len(follows) or not len(follows):
        return np.einsum("tc,tc->c", left, left)
    now, before = (
        (left[1:], left[:-1]) if follows.all() else (left[1:][follows], left[:-1][follows])
    )
    total, shared, earlier = (
        np.einsum("tc,tc->c", a, b) for a, b in ((now, now), (now, before), (before, before))
    )
    return (total - shared**2 / np.maximum(earlier, 1e-300)) * len(left) / len(now)


def simplest_adequate(
    terms: Sequence[float], squares: Sequence[np.ndarray], rows: int
) -> np.ndarray:
    """For each column, the first fit that no other beats in an F-test at about the 1% level.

    The very first has the most rivals, so it needs more to be beaten.
    """
    holds = np.ones((len(terms), len(squares[0])), bool)
    for position, (own, own_terms, own_squares) in enumerate(
        zip(holds, terms, squares, strict=True)
    ):
        deviations = 2.5 if position else 4.5
        for rival_terms, rival_squares in zip(terms, squares, strict=True):
            extra, free = max(rival_terms - own_terms, 0), max(rows - rival_terms, 1)
            chance = extra + deviations * np.sqrt(2 * extra * (1 + extra / free)) + 2
            own &= own_squares - rival_squares <= chance * np.abs(rival_squares) / free
    return holds.argmax(axis=0)
