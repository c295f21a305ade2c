"""Small pieces of English for messages and summaries."""

from collections.abc import Iterable
from difflib import get_close_matches


def listed(items: Iterable[object], most: int = 20, last: str = "and") -> str:
    """'a, b and c', cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """'1 row', '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(typed: str, known: Iterable[str]) -> str:
    """' Did you mean ...?' with the closest known name, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(typed.casefold()[:200], by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""


def duration(seconds: float) -> str:
    """A rough length of time: '40 seconds', '3 hours'."""
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")


def megabytes(count: int) -> str:
    return f"{count / 2**20:,.6g} MB" if count >= 2**20 else f"{count:,} bytes"


def printable(text: str, most: int | None = 4000) -> str:
    """Text that XML, a database, a line of the log and a terminal can all hold."""
    return "".join(c if c.isprintable() or c == "\xa0" else " " for c in text[:most])
