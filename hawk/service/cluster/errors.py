"""How a cluster can let work down."""

from hawk.core.errors import InputError


class Unavailable(InputError):
    """The cluster cannot take work. The text may hold its address, so it is not for clients."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "scheduler")


class Lost(ConnectionError):
    """The scheduler, or one worker after another, went away under the work."""


class Stopped(ChildProcessError):
    """The work's process on a worker died, or passed a limit."""
