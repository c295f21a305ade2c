"""Where a job's files lie."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

ID_PATTERN = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_OURS = re.compile(rf"({ID_PATTERN})(\.inputs|\.partial)?")
_RESERVE_BYTES = 2**19


class Folders:
    def __init__(self, input_path: Path, output_path: Path) -> None:
        self._input_path, self._output_path = input_path, output_path
        self._reserve = input_path / "hawk-reserve"
        output_path.mkdir(parents=True, exist_ok=True)
        input_path.mkdir(parents=True, exist_ok=True, mode=0o700)

    def inputs(self, job_id: str) -> Path:
        return self._input_path / f"{job_id}.inputs"

    def partial(self, job_id: str) -> Path:
        """Outputs under way. They get their public name only when all are whole."""
        return self._output_path / f"{job_id}.partial"

    def outputs(self, job_id: str) -> Path:
        return self._output_path / job_id

    def remove_inputs(self, job_id: str) -> None:
        shutil.rmtree(self.inputs(job_id), ignore_errors=True)

    def remove_outputs(self, job_id: str) -> None:
        for folder in (self.partial(job_id), self.outputs(job_id)):
            shutil.rmtree(folder, ignore_errors=True)

    def remove(self, job_id: str) -> None:
        self.remove_inputs(job_id)
        self.remove_outputs(job_id)

    def older_than(self, seconds: float) -> set[str]:
        """The jobs with a folder of that age. Others' files in these places are left alone."""
        found = set()
        for path in (*self._input_path.iterdir(), *self._output_path.iterdir()):
            with suppress(FileNotFoundError):
                match = _OURS.fullmatch(path.name)
                if match and path.stat().st_mtime < time.time() - seconds:
                    found.add(match[1])
        return found

    def are_full(self) -> bool:
        paths = (self._input_path, self._output_path)
        return any(shutil.disk_usage(path).free < 2 * _RESERVE_BYTES for path in paths)

    def keep_reserve(self) -> None:
        """Set space aside, so that on a full disk SQLite can still record that jobs failed."""
        if not self._reserve.exists() and not self.are_full():
            self._reserve.write_bytes(bytes(_RESERVE_BYTES))

    def release_reserve(self) -> None:
        self._reserve.unlink(missing_ok=True)
