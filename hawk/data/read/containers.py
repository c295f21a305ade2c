"""Checks on a NetCDF file's structure, made before the NetCDF library trusts it."""

import io
import math
from collections.abc import Iterator
from typing import IO

from hawk.core.errors import InputError

_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 4, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8}
_LONGEST_NAME = 256


def require_alone(stream: IO[bytes], label: str) -> None:
    """HDF5 can take values from other files in three ways, and NetCDF would follow each."""
    import h5py

    with h5py.File(stream) as root:
        groups, seen = [root], {root.id}
        while groups:
            group = groups.pop()
            for name in group:
                is_link = not isinstance(group.get(name, getlink=True), h5py.HardLink)
                item = None if is_link else group[name]
                if isinstance(item, h5py.Group):
                    is_link = item.id in seen  # a loop, which NetCDF would follow for ever
                    groups.append(item)
                    seen.add(item.id)
                elif isinstance(item, h5py.Dataset):
                    is_link = bool(item.external) or item.is_virtual
                if is_link:
                    raise InputError(
                        f"{label} takes '{name}' from another file or through a link, which Hawk "
                        "does not follow. Save it as one self-contained NetCDF file."
                    )


def require_whole(stream: IO[bytes], size: int, label: str) -> None:
    """A classic file must hold all that its header declares.

    The library reads zeros past the end: as values, and as billions of header entries.
    """
    header = _Header(stream, size)
    records = header.number()
    lengths = [header.number() for _ in header.entries()]
    header.skip_attributes()
    fixed_ends, in_record = [0], []
    for _ in header.entries():
        shape = [lengths[header.number()] for _ in range(header.count())]
        header.skip_attributes()
        extent = _ITEM_BYTES[header.number(4)] * math.prod(filter(None, shape))
        header.number()
        start = header.number(4 if header.version == 1 else 8)
        if 0 in shape:  # along the unlimited dimension
            in_record.append((start, extent))
        else:
            fixed_ends.append(start + extent)
    stride = sum(_padded(extent) if in_record[1:] else extent for _, extent in in_record)
    ends = [start + (records - 1) * stride + extent for start, extent in in_record if records]
    if max(fixed_ends + ends) > size:
        raise InputError(f"{label} is cut short: it lacks part of its values. Download it again.")


def _padded(size: int) -> int:
    return -(-size // 4) * 4


class _Header:
    """The lists that open a classic NetCDF file. A count that cannot be true is a ValueError."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self.stream, self.size = stream, size
        self.version = stream.read(4)[3]

    def number(self, width: int = 0) -> int:
        width = width or (8 if self.version == 5 else 4)
        if len(digits := self.stream.read(width)) < width:
            raise ValueError
        return int.from_bytes(digits)

    def count(self) -> int:
        if (count := self.number()) > self.size:
            raise ValueError
        return count

    def entries(self) -> Iterator[None]:
        """Stops after the name of each entry of a list."""
        self.number(4)
        for _ in range(self.count()):
            if not 0 < (length := self.count()) <= _LONGEST_NAME:
                raise ValueError
            self.stream.seek(_padded(length), io.SEEK_CUR)
            yield

    def skip_attributes(self) -> None:
        for _ in self.entries():
            item = _ITEM_BYTES[self.number(4)]
            self.stream.seek(_padded(item * self.count()), io.SEEK_CUR)
