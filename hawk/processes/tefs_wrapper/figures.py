"""The figures of `tefs_wrapper`."""

from hawk.plotting.rankings import ranking, scores_by_step
from hawk.plotting.skill import wrapper_curves

__all__ = ["ranking", "scores_by_step", "wrapper_curves"]
