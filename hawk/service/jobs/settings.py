"""The service's settings, from files in PyWPS's format."""

import configparser
import os
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
)

from hawk.core.errors import InputError
from hawk.core.wording import suggestion
from hawk.service.cluster.address import checked_address

_METADATA = "metadata:main"
_BYTES = {"": 2**20, "b": 1} | {
    f"{letter}{end}": 1024**power for power, letter in enumerate("kmg", 1) for end in ("", "b")
}
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def _defaults() -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(files("hawk").joinpath("default.cfg").read_text())
    return parser


# The section of each setting.
SECTIONS = {key: name for name, keys in _defaults().items() if name != _METADATA for key in keys}


def _amount(text: str, units: Mapping[str, int], examples: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+)\s*([a-z]*)", text.lower())
    if not match or match[2] not in units or not float(match[1]):
        raise ValueError(f"write it like {examples}")
    return float(match[1]) * units[match[2]]


def _folders(text: str) -> list[Path]:
    return [Path(part.strip()).resolve() for part in text.split(os.pathsep) if part.strip()]


Size = Annotated[int, BeforeValidator(lambda text: int(_amount(text, _BYTES, "200mb or 2gb")))]
Seconds = Annotated[float, BeforeValidator(lambda text: _amount(text, _SECONDS, "30s, 1h or 7d"))]
Location = Annotated[Path, AfterValidator(Path.resolve)]
Url = Annotated[str, Field(pattern=r"^https?://[^/]"), AfterValidator(lambda url: url.rstrip("/"))]
Level = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]


class ServerSettings(BaseModel):
    """Each alias is a key of default.cfg, which holds the defaults."""

    model_config = ConfigDict(frozen=True)

    url: Url | None = None
    output_url: Url | None = Field(default=None, alias="outputurl")
    output_path: Location = Field(alias="outputpath")
    input_path: Location = Field(alias="workdir")
    file_bytes: Size = Field(alias="maxsingleinputsize")
    stated_request_bytes: Size | None = Field(default=None, alias="maxrequestsize")
    most_waiting: PositiveInt = Field(alias="maxprocesses")
    most_running: PositiveInt = Field(alias="parallelprocesses")
    allowed_paths: Annotated[list[Path], BeforeValidator(_folders)] = Field(
        default=[], alias="allowedinputpaths"
    )
    allowed_hosts: Annotated[
        list[str], BeforeValidator(lambda text: text.lower().replace(",", " ").split())
    ] = Field(default=[], alias="allowedhosts")
    time_limit: Seconds = Field(alias="timelimit")
    memory_limit: Size = Field(alias="memorylimit")
    fetch_timeout: Seconds = Field(alias="fetchtimeout")
    sync_wait: Seconds = Field(alias="syncwait")
    retention: Seconds
    scheduler: Annotated[str, AfterValidator(checked_address)] | None = None
    log_level: Annotated[Level, BeforeValidator(str.upper)] = Field(alias="level")
    log_file: Location | None = Field(default=None, alias="file")
    database: str
    metadata: dict[str, str]
    ignored: list[str]  # a sentence for each key that Hawk has no use for

    @property
    def request_bytes(self) -> int:
        return self.stated_request_bytes or max(2**30, 3 * self.file_bytes)


def load_settings(
    config: Path | None = None, flags: Mapping[str, Any] | None = None
) -> ServerSettings:
    """Later wins: default.cfg, `config`, the file in PYWPS_CFG, then the flags that were given."""
    parser = _defaults()
    for path in filter(None, [config, os.environ.get("PYWPS_CFG")]):
        try:
            parser.read_string(Path(path).read_text("utf-8-sig"), str(path))
        except (OSError, UnicodeError, configparser.Error) as error:
            raise InputError(f"The configuration {path} cannot be read: {error}") from None

    def expanded(section: str) -> dict[str, str]:
        return {key: os.path.expandvars(value) for key, value in parser[section].items()}

    values = {key: expanded(section)[key] for key, section in SECTIONS.items()}
    ignored = []
    for section in parser.sections():
        for key in parser[section] if section != _METADATA else ():
            if key not in SECTIONS:
                ignored.append(f"Hawk has no setting [{section}] {key}.{suggestion(key, SECTIONS)}")
            elif SECTIONS[key] != section:
                raise InputError(
                    f"The setting {key} belongs in [{SECTIONS[key]}], not [{section}]."
                )
    values |= {key: str(value) for key, value in (flags or {}).items() if value is not None}
    given = {key: value for key, value in values.items() if value}
    try:
        return ServerSettings.model_validate(
            given | {"metadata": expanded(_METADATA), "ignored": ignored}
        )
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        key, rule = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
        raise InputError(f"The setting {key} cannot be '{values[key]}': {rule}.") from None
