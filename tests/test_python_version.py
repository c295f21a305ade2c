""".python-version is the one source of the version; files that cannot read it must agree."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VERSION = (ROOT / ".python-version").read_text().strip()


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        ("pyproject.toml", r'requires-python = ">=([\d.]+)"'),
        ("pyproject.toml", r"Python :: ([\d.]+)"),
        ("Dockerfile", r"FROM python:([\d.]+)"),
        ("environment.yml", r"python ([\d.]+)\.\*"),
        ("README.md", r"Python (3\.\d+)"),
        ("docs/installation.md", r"Python (3\.\d+)"),
    ],
)
def test_each_file_names_the_same_version(file, pattern):
    assert set(re.findall(pattern, (ROOT / file).read_text())) == {VERSION}


def make_install(*settings):
    return subprocess.run(["make", "install", *settings], cwd=ROOT, capture_output=True, text=True)


def test_make_says_how_to_get_a_missing_python(tmp_path):
    done = make_install(f"VENV={tmp_path / 'venv'}", "PYTHON=no-such-python")
    assert done.returncode
    assert f"Hawk needs Python {VERSION}: install it" in done.stdout


def test_make_leaves_the_environment_of_another_python_alone(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python").touch()
    done = make_install(f"VENV={tmp_path}")
    assert done.returncode
    assert f"does not hold Python {VERSION}" in done.stdout
    assert [path.name for path in tmp_path.rglob("*")] == ["bin", "python"]
