"""A problem as the flat arrays of the search kernels."""

import numpy as np

from hawk.processes.abstraction.kernels.state_maps import Layout
from hawk.processes.abstraction.problem import Problem


def flatten(problem: Problem) -> Layout:
    targets, diagrams = problem.targets, problem.diagrams
    sizes = np.array([target.size for target in targets])
    counts = np.array([len(target.space) for target in targets])
    first = _starts(sizes)
    place = np.zeros((first[-1], max(len(target.members) for target in targets)), np.int64)
    rank = np.zeros((len(targets), counts.max()), np.int64)
    for at, target in enumerate(targets):
        place[first[at] : first[at + 1], : len(target.members)] = target.places
        rank[at, : counts[at]] = target.space.ranks

    def strides(lengths: np.ndarray) -> np.ndarray:
        values = np.zeros((len(diagrams), 2, len(targets)), np.int64)
        for number, diagram in enumerate(diagrams):
            for side, group in enumerate(map(list, (diagram.do, diagram.on))):
                values[number, side, group] = lengths[group].prod() // lengths[group].cumprod()
        return values

    low_size = np.array([diagram.low.shape for diagram in diagrams])
    high_size = np.array([diagram.high.shape for diagram in diagrams])
    heaviest = max(diagram.weight for diagram in diagrams)
    return Layout(
        first=first,
        owner=np.repeat(np.arange(len(targets)), sizes),
        label_count=counts,
        order_axes=np.array([len(t.members) if t.ordered else 0 for t in targets]),
        place=place,
        rank=rank,
        low_size=low_size,
        high_size=high_size,
        stride=strides(sizes),
        label_stride=strides(counts),
        low_at=_starts(low_size.prod(axis=1)),
        high_at=_starts(high_size.prod(axis=1)),
        row_at=_starts(low_size[:, 0]),
        cell_at=_starts(low_size[:, 0] * high_size[:, 1]),
        low=np.concatenate([diagram.low.T.ravel() for diagram in diagrams]),
        high=np.concatenate([diagram.high.ravel() for diagram in diagrams]),
        weight=np.concatenate([d.counts * (d.weight / heaviest) ** 2 for d in diagrams]),
    )


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)])
