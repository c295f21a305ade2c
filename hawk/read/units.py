"""Whether two files state the same unit."""

import re
from collections.abc import Mapping

from hawk.errors import InputError


def require_same_units(
    own: Mapping[str, str], label: str, known: Mapping[str, str], other: str
) -> None:
    """Both are by name. A variable with no stated unit agrees with any."""
    for name, unit in own.items():
        if name in known and _bare(unit) != _bare(known[name]):
            raise InputError(
                f"'{name}' is in {unit} in {label}, but in {known[name]} in {other}. "
                "Convert them to the same units."
            )


def _bare(unit: str) -> str:
    """The same for mm/day and mm d-1, or for °C and degrees_Celsius."""
    return re.sub(r"deg(rees?)?|(?<=c)elsius|(?<=k)elvin|(?<=d)ay|[\W_1]", "", unit.lower())
