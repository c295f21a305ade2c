"""Match a name that the user typed to one in the data."""

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hawk.core.errors import InputError
from hawk.core.wording import listed, suggestion


def folded(name: str) -> str:
    """The name without what people type differently: letter case, accents, spaces for _."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[\s_]+", " ", re.sub("[\u0300-\u036f]", "", letters)).strip()


def respelled(names: Sequence[str], earlier: dict[str, str]) -> dict[str, str]:
    """The spelling that earlier files gave each name, unless two names would then be one.

    `earlier` is by folded name, and learns these.
    """
    spellings = {name: earlier.get(folded(name), name) for name in names}
    if len(set(spellings.values())) < len(spellings):
        spellings = {name: name for name in names}
    earlier |= {folded(name): name for name in spellings.values()} | earlier
    return {old: new for old, new in spellings.items() if old != new}


def find_name(typed: str, known: Sequence[str]) -> str | None:
    """The one known name that is meant, if there is just one."""
    if typed in known:
        return typed
    for form in (lambda name: name.strip().casefold(), folded):
        wanted = form(typed)
        alike = [name for name in known if form(name) == wanted]
        if len(alike) == 1:
            return alike[0]
    return None


def match_name(typed: str, known: Sequence[str], role: str, where: str, option: str) -> str:
    """The known name, whatever its letter case; else 'Target 'x' is not in train.csv. ...'"""
    if (name := find_name(typed, known)) is not None:
        return name
    raise InputError(
        f"{role} '{typed}' is not in {where}.{suggestion(typed, known)} "
        f"Its variables are: {listed(known, most=50) or 'none'}.",
        option,
    )


def match_patterns(
    typed: Sequence[str], known: Sequence[str], role: str, where: str, option: str
) -> list[str]:
    """The names that are meant, each once. A word that is no name may be a pattern, as band_*."""
    names, exact = [], set(known)
    for word in typed:
        matches = [word] if word in exact else [name for name in known if fnmatchcase(name, word)]
        names += matches or [match_name(word, known, role, where, option)]
    return list(dict.fromkeys(names))


def match_edge(typed: str, known: Sequence[str], where: str, option: str) -> tuple[str, str]:
    """The two names in 'cause:effect'. Names may hold colons themselves."""
    splits = [(typed[:at], typed[at + 1 :]) for at, sign in enumerate(typed) if sign == ":"]
    if not splits:
        raise InputError(f"Write {option} as cause:effect, not as '{typed}'.", option)
    cause, effect = max(splits, key=lambda pair: sum(name.strip() in known for name in pair))
    role = f"In {option} '{typed}', the name"
    return (
        match_name(cause, known, role, where, option),
        match_name(effect, known, role, where, option),
    )
