from hawk.declaration import RESULT, Process
from hawk.options.base import Options


def errand(title: str, options: type[Options], method: str, identifier: str) -> Process:
    """A process that only the web page asks for, and whose whole answer is its `result`."""
    return Process(
        identifier=identifier,
        title=title,
        question="",
        abstract="For the web page.",
        options=options,
        method=method,
        outputs=(RESULT,),
        example="",
        assumptions=(),
        citations=(),
    )
