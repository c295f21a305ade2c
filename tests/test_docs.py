"""The code in the manual runs, and the manual covers the product."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from hawk import catalogue
from tests.live import HAWK

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("**/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S))
}


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    subprocess.run([*HAWK, "stop"], cwd=tmp_path, capture_output=True)  # if a page started one


@pytest.mark.parametrize("page", PAGES)
def test_the_code_of_a_page_runs(page, folder):
    script = folder / "page.py"
    script.write_text("\n".join(PAGES[page]))
    ran = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


def test_the_notebook_runs(folder):
    notebook = nbformat.read(ROOT / "docs" / "birdy.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    assert "river_flow is driven by rainfall" in (folder / "report.html").read_text()


@pytest.mark.parametrize("process", catalogue.identifiers())
def test_each_process_has_its_page(process):
    page = (ROOT / "docs" / "processes" / f"{process}.md").read_text()
    assert f"```{{hawk-process}} {process}\n" in page
    assert f"(processes/{process}.md)" in (ROOT / "docs" / "index.md").read_text()
