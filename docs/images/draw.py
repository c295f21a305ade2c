"""Draw the figures of the README and the tutorial."""

from pathlib import Path

import hawk
from hawk.examples.basin import TARGET, basin

request = {"dataset_train": basin(), "target_column_name": TARGET}
hawk.causal(**request).save(Path(__file__).parent, ["verdict"])
hawk.pcmci(**request, max_lag=2).save(Path(__file__).parent, ["graph"])
