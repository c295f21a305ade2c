"""Bring a variable to the units that the first file states for it."""

import logging
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hawk.core.errors import InputError

# Usual spellings that pint lacks, or takes for something else, as mb for millibarn.
_ALIASES = {
    r"(?i)^(?:deg(?:rees?)?[ _]*|[°º] ?)?(?:c|celsius)$": "degC",
    r"(?i)^(?:deg(?:rees?)?[ _]*|[°º] ?)?(?:f|fahrenheit)$": "degF",
    r"(?i)^(?:deg(?:rees?)?[ _]*|[°º] ?)?(?:k|kelvins?)$": "K",
    r"(?i)^(?:fraction|-|\(?0 ?- ?1\)?)$": "1",
    r"(?i)^degrees?[ _]true$": "degree",
    r"^mb$": "mbar",
    r"^cfs$": "ft3/s",
    r"^ppb$": "1e-9",
    r"\.(?=[A-Za-z])": " ",
}
_FACTOR = re.compile(r"(\d+\.?\d*(?:e[-+]?\d\d?)?)?(.*)", re.DOTALL)
# pint works out any arithmetic, so it only gets names with powers of one digit.
_PRODUCT = re.compile(
    r"(?:(?:[^\W\d²³¹]|[%°])++(?:(?:\^|\*\*)?-?\d|⁻?[¹²³])?(?:[ */(]+|\)|$)|[ /])*"
)
_COLDEST = 100  # kelvin; anything lower is a difference, such as an anomaly


@dataclass(frozen=True)
class Measured:
    """A variable as one file has it."""

    unit: str
    label: str
    values: np.ndarray


@dataclass(frozen=True)
class Conversion:
    scale: float = 1.0
    offset: float = 0.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return values if self == Conversion() else values.astype(float) * self.scale + self.offset


def conversion(name: str, own: Measured, known: Measured, notes: list[str]) -> Conversion:
    """From `own` to the units of `known`. `notes` is told if values change."""
    if own.unit == known.unit:
        return Conversion()
    found = _between(own.unit, known.unit)
    if found is None:
        if len({re.sub(r"[\s_]", "", one.unit).casefold() for one in (own, known)}) == 1:
            return Conversion()
        raise InputError(
            f"'{name}' is in {own.unit} in {own.label}, but in {known.unit} in {known.label}, "
            "and Hawk cannot convert one to the other. Convert them to the same units."
        )
    is_difference = found.offset != 0 and any(map(_is_difference, (own, known)))
    if is_difference:
        found = Conversion(found.scale)
    if found != Conversion():
        notes.append(
            f"'{name}' in {own.label} was converted from {own.unit} to {known.unit}, as in "
            f"{known.label}{', as a temperature difference' if is_difference else ''}."
        )
    return found


def _is_difference(measured: Measured) -> bool:
    is_kelvin = _between(measured.unit, "K") == Conversion()
    return is_kelvin and bool(np.fmax.reduce(measured.values, axis=None) < _COLDEST)


@cache
def _between(source: str, target: str) -> Conversion | None:
    import pint  # takes longer to load than a table to read

    try:
        (factor, unit), (other_factor, other) = _parsed(source), _parsed(target)
        # Angles and practical salinity have no dimension, yet are no fractions.
        if _registry().get_root_units(unit)[1] != _registry().get_root_units(other)[1]:
            return None
        zero, one = _registry().convert(np.array([0.0, factor]), unit, other) / other_factor
    except pint.PintError, ValueError, TypeError, ArithmeticError:
        return None
    return Conversion(float(f"{one - zero:.12g}"), float(f"{zero:.12g}"))


def _parsed(text: str) -> tuple[float, Any]:
    """The leading number, as in '0.1 mm' or '1e-3', and the pint unit that follows it."""
    for spelling, usual in _ALIASES.items():
        text = re.sub(spelling, usual, text)
    number, rest = _FACTOR.findall(text)[0]
    rest, factor = rest.strip(), float(number or 1)
    is_plain = len(rest) < 60 and _PRODUCT.fullmatch(rest) and not re.search("squared|cubed", rest)
    if not (is_plain and factor):
        raise ValueError
    try:
        return factor, _registry().parse_units(f"1{rest}" if rest.startswith("/") else rest)
    except Exception as error:  # its parser fails in many ways, with assertions among them
        raise ValueError from error


@cache
def _registry() -> Any:
    """The CF units of cf-xarray, which on import would also replace the caller's own registry."""
    import pint

    callers, log = pint.get_application_registry().get(), logging.getLogger("pint.util")
    was_disabled, log.disabled = log.disabled, True  # it warns of each unit that CF redefines
    try:
        from cf_xarray.units import units
    finally:
        log.disabled = was_disabled
    pint.set_application_registry(callers)
    return units
