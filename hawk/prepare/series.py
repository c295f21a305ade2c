"""From the user's files to regular, comparable time series."""

import numpy as np

from hawk.finding import DataRecord
from hawk.options.series import SeriesOptions
from hawk.prepare.names import match_name
from hawk.prepare.prepared import Period, Prepared
from hawk.read.sources import read_table


def prepare_series(options: SeriesOptions) -> Prepared:
    train = read_table(options.dataset_train).select_dtypes("number")
    names = list(train.columns)
    target = match_name(
        options.target_column_name, names, "Target", "dataset_train", "target_column_name"
    )
    if options.dataset_test:
        test = read_table(options.dataset_test)[names]
    else:
        cut = len(train) - round(len(train) * options.test_fraction)
        train, test = train[:cut], train[cut:]
    periods = [Period(part.to_numpy(float), np.ones(len(part), bool)) for part in (train, test)]
    record = DataRecord(names, len(train), len(test))
    return Prepared(names, names.index(target), periods[0], periods[1], "step", record)
