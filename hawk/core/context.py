"""What a method may ask of whoever runs it: to show progress, and how long it may take."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from hawk.core.errors import InputError
from hawk.core.wording import duration

type Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@dataclass(frozen=True)
class Context:
    listener: Callable[[float, str], None] = lambda fraction, message: None
    time_limit: float = math.inf
    # Like `map`, lazy and in order, for large pieces of work that may run on other machines.
    spread: Spread = map
    workers: int = 0  # the cores that `spread` has on other machines
    start: float = 0.0
    end: float = 1.0

    def report(self, fraction: float, message: str) -> None:
        """Say what is under way, and how much of this part (0 to 1) is done."""
        self.listener(self._overall(fraction), message)

    def part(self, start: float, end: float) -> Context:
        """The context for a step that fills this share of the present one."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def afford(self, seconds: float, remedy: str) -> None:
        """Refuse work that needs, at the very least, more time than the job has."""
        if seconds > self.time_limit:
            raise InputError(
                f"This request needs at least {duration(seconds)}, and a job may take "
                f"{duration(self.time_limit)}. {remedy}"
            )

    def _overall(self, fraction: float) -> float:
        return self.start + min(fraction, 1.0) * (self.end - self.start)
