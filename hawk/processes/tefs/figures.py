"""The figures of `tefs`."""

from hawk.plotting.rankings import ranking, scores_by_step

__all__ = ["ranking", "scores_by_step"]
