"""End processes together with the one that started them."""

import fcntl
import os
import signal


def kill_on_parent_exit(read_end: int, owner: int) -> None:
    """Have Linux kill `owner`, a process or a negated group, when this pipe's writer is gone.

    SIGIO does so whatever the process is doing, and however the writer died.
    """
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(read_end, fcntl.F_SETOWN, owner)
    fcntl.fcntl(read_end, fcntl.F_SETFL, os.O_ASYNC)
