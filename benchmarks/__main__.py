"""`python -m benchmarks [NAME…]` runs the named benchmarks, or all, each in its own process."""

import subprocess
import sys
from pathlib import Path

_SHARED = {"__main__", "cases", "measuring", "stages", "stock"}
NAMES = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - _SHARED)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. There are: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
