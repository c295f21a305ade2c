"""The `tefs` process."""

from hawk.stats.tefs.analysis import run

__all__ = ["run"]
