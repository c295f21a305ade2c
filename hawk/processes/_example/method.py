"""A process's example as one JSON document, files included, for the web page."""

from base64 import b64encode
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from hawk import catalogue
from hawk.core.context import Context
from hawk.core.finding import DataRecord, Finding
from hawk.service.web.errand_options import ExampleOptions


def run(options: ExampleOptions, context: Context) -> Finding:
    process = catalogue.find(options.process)
    takes_files = {item.name for item in process.options.inputs() if item.is_file}
    values, files = {}, {}
    with TemporaryDirectory() as folder:
        for name, value in resolve_name(process.example)(Path(folder)).items():
            items = value if isinstance(value, list | tuple) else [value]
            if name in takes_files:
                files[name] = [
                    {"name": path.name, "base64": b64encode(path.read_bytes()).decode()}
                    for path in map(Path, items)
                ]
            else:
                values[name] = [
                    str(item).lower() if isinstance(item, bool) else str(item) for item in items
                ]
    return Finding(
        "The example is made.", {"values": values, "files": files}, DataRecord([], 0, 0), None
    )
