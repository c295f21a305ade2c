"""States as CF names them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np


def flag_attributes(words: Sequence[str], dtype: np.dtype, first: int = 0) -> dict[str, Any]:
    """For a variable that holds each word as its position, counted from `first`."""
    meanings = " ".join(re.sub(r"[^\w.+@-]", "_", word, flags=re.ASCII) for word in words)
    numbers = np.arange(first, first + len(words), dtype=dtype)
    return {"flag_values": numbers, "flag_meanings": meanings}
