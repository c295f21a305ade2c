import sys
from pathlib import Path

import hawk

sys.path.insert(0, str(Path(__file__).parent))

project = "Hawk"
release = hawk.__version__
copyright = "the Hawk contributors, GPL-3.0-or-later"
extensions = ["myst_parser", "process_tables"]
myst_heading_anchors = 3
exclude_patterns = ["_build"]
html_theme = "furo"
html_title = f"Hawk {release}"
