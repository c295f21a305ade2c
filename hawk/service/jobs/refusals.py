"""Why a job is turned away, beside plain bad input."""

import errno

from hawk.core.errors import InputError
from hawk.core.wording import megabytes, printable
from hawk.service.jobs.spec import DISK_FULL, Failure


class Busy(Exception):
    """The server cannot take the job now. The text is for the client."""


class TooLarge(InputError):
    pass


def require_room(label: str, size: int, total: int, file_limit: int, total_limit: int) -> None:
    """Refuse a file of `size` bytes that brings a job's files to `total`."""
    remedy = "Compress it with gzip, or keep only the variables and period that you need."
    if size > file_limit:
        raise TooLarge(
            f"{label} is larger than {megabytes(file_limit)}, the limit for one file. {remedy}"
        )
    if total > total_limit:
        raise TooLarge(
            f"With {label}, the files of this request come to more than "
            f"{megabytes(total_limit)}, the limit for one job. {remedy}"
        )


def failure_from(error: BaseException) -> Failure | None:
    """What to tell the client of an error, unless it is a fault of Hawk's."""
    if isinstance(error, InputError):
        cause = "size" if isinstance(error, TooLarge) else "input"
        return Failure.model_validate(
            {
                "message": printable(str(error)),
                "cause": cause,
                "option": printable(error.option or ""),
            }
        )
    no_space = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    no_rows = getattr(getattr(error, "orig", None), "sqlite_errorname", "") == "SQLITE_FULL"
    return DISK_FULL if no_space or no_rows else None
