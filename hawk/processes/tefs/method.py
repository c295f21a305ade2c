"""The `tefs` process."""

from hawk.core.context import Context
from hawk.core.wording import listed
from hawk.processes.tefs.result import TefsAnswer, TefsFinding
from hawk.stats.tefs.analysis import analyse
from hawk.stats.tefs.options import TefsOptions
from hawk.stats.tefs.selection import ScoredSelection


def run(options: TefsOptions, context: Context) -> TefsFinding:
    found = analyse(options, context)
    answer = TefsAnswer(**found.scored, baselines=found.baselines)
    return found.finding(_summary(found.target, found.scored), answer, found.selections)


def _summary(target: str, scored: dict[str, ScoredSelection]) -> str:
    sentences: dict[str, list[str]] = {}
    for way, found in scored.items():
        selected, significant = found.selected, found.significant
        if not selected:
            claim = f"no feature adds information about {target} to its own past"
        elif significant is None:
            claim = (
                f"the selection for {target} is {listed(selected, 8)}, with no significance test"
            )
        elif not significant:
            claim = f"no feature tells significantly more about {target} than its own past"
        else:
            claim = f"significant information flows into {target} from {listed(significant, 8)}"
        sentences.setdefault(claim, []).append(way)
    return " ".join(f"Searching {listed(ways)}, {claim}." for claim, ways in sentences.items())
