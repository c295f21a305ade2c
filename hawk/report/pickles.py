"""Pickles that clients with an older Python or NumPy can load."""

import io
import pickle
from typing import Any

import numpy as np

_PROTOCOL = 4  # named, since the default changes with Python and clients may be older


class _PortablePickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # NumPy 2's own pickles name private modules that NumPy 1 does not have.
        if isinstance(value, np.ndarray):
            return np.array, (value.tolist(),)
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        return NotImplemented


def pickle_bytes(content: Any) -> bytes:
    file = io.BytesIO()
    _PortablePickler(file, _PROTOCOL).dump(content)
    return file.getvalue()
