"""Surrogate tests that stop as soon as their outcome is settled (Besag and Clifford 1991)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SurrogateTest:
    count: int
    alpha: float

    @classmethod
    def able_to_reach(cls, alpha: float, asked: int | None, usual: int) -> SurrogateTest:
        """With too few surrogates no p-value is as low as alpha, and every true link is lost."""
        if asked is None:
            return cls(max(usual, math.ceil(2 / alpha) - 1), alpha)
        return cls(max(asked, math.ceil(1 / alpha - 1e-9) - 1), alpha)

    def warnings(self, asked: int | None) -> list[str]:
        if asked is None or asked == self.count:
            return []
        return [
            f"{asked} surrogates cannot show significance at alpha = {self.alpha}, "
            f"so {self.count} were used."
        ]

    def p_value(self, reaches: Callable[[range], np.ndarray]) -> float:
        """`reaches` tells which of the numbered surrogates score at least as high as the data.

        The batches only save time: the value is that of taking the surrogates one by one.
        """
        too_many = max(1, math.floor(self.alpha * (self.count + 1) + 1e-9))
        hits: list[int] = []
        done, batch = 0, 2 * too_many  # what settles a middling score
        while done < self.count:
            numbers = range(done, min(done + batch, self.count))
            hits += (done + np.flatnonzero(reaches(numbers))).tolist()
            if len(hits) >= too_many:
                return (too_many + 1) / (hits[too_many - 1] + 2)
            done, batch = numbers.stop, 2 * batch if hits else 4 * batch
        return (len(hits) + 1) / (self.count + 1)
