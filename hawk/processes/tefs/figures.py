"""The figures of `tefs`."""

from matplotlib.figure import Figure

from hawk.plotting import rankings
from hawk.processes.tefs.result import TefsFinding


def ranking(finding: TefsFinding) -> Figure:
    return rankings.ranking(finding.details)


def scores_by_step(finding: TefsFinding) -> Figure:
    return rankings.scores_by_step(finding.details)
