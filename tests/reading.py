"""What Hawk reads from files, in forms that are easy to compare."""

import pandas as pd

from hawk.data.prepare.samples import read_samples


def read_table(sources, missing_value=None):
    samples = read_samples(sources, "dataset_train", missing_value, only_columns=True)
    return pd.DataFrame({name: samples.column(name) for name in samples.names})


def read_arrays(sources):
    return read_samples(sources, "dataset_train", None).dataset
