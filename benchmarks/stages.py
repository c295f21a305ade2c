"""Where a run's time goes, from samples of its stack. Hawk itself needs no timers for this.

`python -m benchmarks.stages FILE WORDS…` runs `hawk WORDS…` and writes the seconds to FILE.
"""

import json
import signal
import sys
import time
from collections import Counter
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from traceback import walk_stack

STAGES = ("Start-up", "Reading", "Preparing", "Computing", "Drawing", "Writing")
_BY_MODULE = {  # the first pattern that fits
    "hawk.data.read.*": "Reading",
    "hawk.data.prepare.*": "Preparing",
    "hawk.plotting.*": "Drawing",
    "hawk.processes.*.figures*": "Drawing",
    "hawk.drawing": "Drawing",
    "hawk.processes.*.outputs": "Writing",
    "hawk.report.*": "Writing",
    "hawk.result": "Writing",
    "hawk.processes.*": "Computing",
}
_LOADING = ("importlib", "numba.core", "jax._src.compiler")


def stage_of(frame):
    """Loading code counts as start-up wherever it happens. Else the innermost layer decides."""
    modules = [one.f_globals.get("__name__", "") for one, _ in walk_stack(frame)]
    if any(module.startswith(_LOADING) for module in modules):
        return "Start-up"
    fitting = (stage for one in modules for like, stage in _BY_MODULE.items() if fnmatch(one, like))
    return next(fitting, "Start-up")


@contextmanager
def sampled():
    """Yields the seconds by stage, which are complete when the block ends."""
    seconds, last = Counter(), time.perf_counter()

    def sample(_, frame):
        # A signal waits for a compiled call to return, so a sample stands for all that time.
        nonlocal last
        before, last = last, time.perf_counter()
        seconds[stage_of(frame)] += last - before

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    try:
        yield seconds
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    with sampled() as spent:
        from hawk.cli import main

        main(sys.argv[2:], standalone_mode=False)
    Path(sys.argv[1]).write_text(json.dumps(spent))
