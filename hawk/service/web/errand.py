from hawk.core.declaration import RESULT, Process
from hawk.core.options import Options


def errand(title: str, options: type[Options], identifier: str) -> Process:
    """A process that only the web page asks for, and whose whole answer is its `result`."""
    return Process(
        identifier=identifier,
        title=title,
        question="",
        abstract="For the web page.",
        options=options,
        outputs=(RESULT,),
        example="",
        assumptions=(),
        citations=(),
    )
