import pytest

from hawk.core.files import File


@pytest.fixture
def file_of(tmp_path):
    """A file with this content, under a name that says nothing of it."""

    def write(content, stem="data"):
        path = tmp_path / f"{stem}.bin"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return File(path, f"{stem}.csv", stem)

    return write
