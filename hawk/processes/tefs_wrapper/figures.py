"""The figures of `tefs_wrapper`."""

from matplotlib.figure import Figure

from hawk.plotting import rankings, skill
from hawk.processes.tefs_wrapper.result import WrapperFinding


def wrapper_curves(finding: WrapperFinding) -> Figure:
    return skill.wrapper_curves(finding.details.curves, finding.answer.baselines)


def ranking(finding: WrapperFinding) -> Figure:
    return rankings.ranking(finding.details.selections)


def scores_by_step(finding: WrapperFinding) -> Figure:
    return rankings.scores_by_step(finding.details.selections)
