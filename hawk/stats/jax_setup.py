"""JAX as Hawk uses it: on the CPU, with compiled code kept on disk between jobs.

Take `jax` and `jnp` from here, and only in modules that are imported when a job needs them.
"""

import os
from contextlib import suppress
from pathlib import Path

import jax
import jax.numpy as jnp

__all__ = ["jax", "jnp"]

_MOST_CACHED_BYTES = 64 * 1024**2


def _keep_compiled_code() -> None:
    # Without a home to write in, each job compiles afresh.
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hawk", "xla")
        # Private, because JAX runs whatever it finds there.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            jax.config.update("jax_compilation_cache_dir", str(folder))
            # Each new model adds to it, for as long as a server runs.
            jax.config.update("jax_compilation_cache_max_size", _MOST_CACHED_BYTES)


if not jax.config.values["jax_platforms"]:
    jax.config.update("jax_platforms", "cpu")
if not jax.config.values["jax_compilation_cache_dir"]:
    _keep_compiled_code()
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
