"""The small pieces that other processes build on."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hawk.data.prepare.samples import hold_out
from hawk.graph.order import acyclic_graph, causal_order


@given(st.integers(1, 200), st.floats(0, 0.9), st.booleans())
def test_every_row_is_kept_or_held_out(count, fraction, in_time):
    kept, held = hold_out(count, fraction, 0, in_time)
    assert sorted([*kept, *held]) == list(range(count))
    assert len(kept) >= 1
    assert abs(len(held) - fraction * count) <= 1
    assert not in_time or np.array_equal(kept, range(len(kept)))


def test_causes_come_first_and_the_rest_keep_their_order():
    assert causal_order(acyclic_graph("dcba", [("a", "c")], "It", "edges")) == list("dbac")


@pytest.mark.parametrize("usable", [True, False])
def test_compiled_code_is_kept_where_the_cache_folder_allows(tmp_path, usable):
    home = tmp_path / "cache"
    home.mkdir() if usable else home.write_text("not a folder")
    script = "from hawk.stats.jax_setup import jax; print(jax.jit(lambda x: x + 1)(1))"
    environment = os.environ | {"XDG_CACHE_HOME": str(home), "JAX_COMPILATION_CACHE_DIR": ""}
    ran = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (ran.stdout.strip(), ran.stderr) == (b"2", b"")
    assert any(tmp_path.glob("cache/hawk/xla/*")) == usable
