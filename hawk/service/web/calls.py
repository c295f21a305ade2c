"""The calls that repeat a job from a script or a terminal."""

import json
import shlex
from collections import Counter
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from hawk.core.declaration import Process
from hawk.core.options import Input
from hawk.service.jobs.spec import Spec

_ATTACH = """\
def attach(path):
    return ComplexDataInput(b64encode(Path(path).read_bytes()).decode(), encoding="base64")
"""
_BIRDY = """\
from base64 import b64encode
from pathlib import Path

from birdy import WPSClient
from owslib.wps import ComplexDataInput


{attach}

{caveat}job = WPSClient({url!r}).{process}(
{arguments})
print(job.statusMessage if job.isSucceeded() else job.errors[0].text)
print(job.get().report)
"""
_OWSLIB = """\
from base64 import b64encode
from pathlib import Path

from owslib.wps import ComplexDataInput, WebProcessingService, monitorExecution


{attach}

{caveat}inputs = [
{arguments}]
service = WebProcessingService({url!r})
job = service.execute({process!r}, inputs, output=[("report", True)])
monitorExecution(job, sleepSecs=0.5)
print(job.statusMessage if job.isSucceeded() else job.errors[0].text)
job.getOutput("report.html")
"""
_LIBRARY = """\
import hawk

result = hawk.{process}(
{arguments})
print(result.summary)
result.save("outputs")
"""
_NAMELESS = """\
# WPS sends files without their names. Where a series is named after its file,
# write series_1, series_2 and so on, by position, in place of the file's name.
"""


def local_paths(spec: Spec) -> dict[str, list[str]]:
    """Where the calls look for each input's files: in the working folder, unless names clash."""
    seen: Counter[str] = Counter()
    paths: dict[str, list[str]] = {}
    for option in spec.files:
        for file in spec.located(option, Path()):
            # Only the last part, so that a shared job cannot make a call read from elsewhere.
            name = PureWindowsPath(file.label).name.lstrip("~") or option
            seen[name] += 1
            paths.setdefault(option, []).append(f"{seen[name]}/{name}" if seen[name] > 1 else name)
    return paths


def calls(process: Process, spec: Spec, url: str) -> dict[str, str]:
    """Each call by the name of its client. Users' text is quoted wherever it goes."""
    paths = local_paths(spec)
    inputs = [item for item in process.options.inputs() if item.name in paths | spec.values]
    given = {item.name: (paths | spec.values)[item.name] for item in inputs}
    quoted = {name: [*map(repr, texts)] for name, texts in given.items()}
    typed = {item.name: [_literal(item, text) for text in given[item.name]] for item in inputs}
    attached = {name: [f"attach({code})" for code in quoted[name]] for name in paths}

    stems = tuple(file.stem for name in spec.files for file in spec.located(name, Path()))
    columns = [text for item in inputs if item.names_column for text in given[item.name]]
    is_named_after_file = any(text.startswith(stems) for text in columns)
    common = {
        "process": process.identifier,
        "url": url,
        "attach": _ATTACH,
        "caveat": _NAMELESS if is_named_after_file else "",
    }
    pairs = "".join(
        f"    ({name!r}, {code}),\n"
        for name, codes in (quoted | attached).items()
        for code in codes
    )
    flags = [f"--{name.replace('_', '-')} {_word(text)}" for name in given for text in given[name]]
    command = [f"hawk run {process.identifier}", *flags, "--output-dir outputs"]
    return {
        "birdy": _BIRDY.format(arguments=_keywords(typed | attached), **common),
        "OWSLib": _OWSLIB.format(arguments=pairs, **common),
        "Command line": " \\\n    ".join(command) + "\n",
        "Python": _LIBRARY.format(arguments=_keywords(typed), **common),
    }


def _literal(option: Input, text: str) -> str:
    if option.kind in ("integer", "number", "boolean"):
        with suppress(ValueError):
            return repr(json.loads(text))
    return repr(text)


def _word(text: str) -> str:
    """One word of a shell. A pasted control character would act even inside quotes."""
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in text.encode()) + "'"


def _keywords(codes: dict[str, list[str]]) -> str:
    return "".join(
        f"    {name}={items[0] if len(items) == 1 else '[' + ', '.join(items) + ']'},\n"
        for name, items in codes.items()
    )
