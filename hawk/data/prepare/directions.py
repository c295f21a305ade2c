"""Directions, whose mean is circular: that of 350° and 10° is north, not south."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

_OF_A_FLOW = re.compile(r"(wind|wnd|wave|swell|current|gust)[\W_]*dir|^wdir|_(from|to)_direction")
_IF_AN_ANGLE = re.compile(r"direction|azimuth|bearing|(?<![a-z])(dir|wd|mwd|dd)(?![a-z])")


def full_turn(name: str, attributes: Mapping[Any, Any]) -> float:
    """360 or 2π for a direction, as its names and units tell; 0 for any other variable."""
    names = (name, attributes.get("standard_name", ""), attributes.get("long_name", ""))
    words = " ".join(map(str, names)).lower()
    in_name = re.search(r"[\[(](.*)[\])]", name)
    unit = str(attributes.get("units") or (in_name[1] if in_name else "")).strip().lower()
    is_angle = re.fullmatch(r"(°|deg(rees?)?)([ _]?(t|true|n|north))?|rad(ians?)?", unit)
    if not ((is_angle or not unit) and _OF_A_FLOW.search(words)) and not (
        is_angle and _IF_AN_ANGLE.search(words)
    ):
        return 0
    return 2 * np.pi if unit.startswith("rad") else 360


def as_vectors(angles: np.ndarray, turn: float | np.ndarray) -> np.ndarray:
    """Complex numbers of length 1, which can be averaged."""
    return np.exp(2j * np.pi * angles.astype(float) / turn)


def as_angles(vectors: np.ndarray, turn: float | np.ndarray) -> np.ndarray:
    """From 0 to a full turn. Directions that cancel have no mean."""
    angles = np.round(np.angle(vectors) / (2 * np.pi), 12) % 1 * turn
    return np.where(np.abs(vectors) > 1e-9, angles, np.nan)
