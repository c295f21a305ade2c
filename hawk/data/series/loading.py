"""The prepared series, in a form that neither units nor column order can affect."""

from dataclasses import dataclass, replace

import numpy as np

from hawk.core.errors import InputError
from hawk.data.options import SeriesOptions
from hawk.data.prepare.datasets import read_datasets
from hawk.data.prepare.prepared import Period, Prepared
from hawk.data.prepare.series import prepare_datasets, prepare_series, with_held_out
from hawk.data.series.readings import at_readings

_SAME = 1e-5  # in standard deviations; above the rounding of single precision


@dataclass(frozen=True)
class Fits:
    """Links are found on every row of dataset_train; scores need rows that had no part in that."""

    whole: Prepared
    scoring: Prepared  # the same object, unless test rows were cut off dataset_train

    @property
    def are_two(self) -> bool:
        return self.scoring is not self.whole

    def at_readings(self) -> Fits:
        whole = at_readings(self.whole)
        return Fits(whole, at_readings(self.scoring) if self.are_two else whole)


def load_series(options: SeriesOptions) -> Prepared:
    return at_readings(comparable(prepare_series(options)))


def load_fits(options: SeriesOptions) -> Fits:
    data = read_datasets(options)
    uncut = data.uncut() if data.is_cut else None
    scoring = comparable(prepare_datasets(data, options))
    if uncut is None:
        return Fits(scoring, scoring)
    whole = comparable(prepare_datasets(uncut, options))
    return Fits(replace(whole, record=with_held_out(whole.record, data, "links")), scoring)


def comparable(data: Prepared) -> Prepared:
    """Columns in the order of their names, standardised on the training rows, without copies."""
    centre, scale = np.nanmean(data.train.values, axis=0), np.nanstd(data.train.values, axis=0)
    by_name = sorted(range(len(data.names)), key=data.names.__getitem__)
    target_first = sorted(by_name, key=lambda column: column != data.target)
    copies = _copies((data.train.values - centre) / scale, target_first)
    kept = [column for column in by_name if column not in copies]
    copied = {data.names[copy]: data.names[original] for copy, original in copies.items()}
    if len(kept) < 2:
        raise InputError(
            f"The data hold no candidate driver for '{data.names[data.target]}'"
            f"{', only copies of it' if copies else ''}. Add another series."
        )

    def standardised(period: Period) -> Period:
        return replace(
            period,
            values=np.asfortranarray((period.values[:, kept] - centre[kept]) / scale[kept]),
            baseline=period.baseline[:, kept] / scale[kept],
        )

    record = replace(
        data.record,
        variables=[name for name in data.record.variables if name not in copied],
        set_aside=[*data.record.set_aside],
    )
    record.put_aside({name: f"It is a copy of {other}." for name, other in copied.items()})
    names = [data.names[column] for column in kept]
    train, test = standardised(data.train), standardised(data.test)
    target = kept.index(data.target)
    return Prepared(
        names, target, train, test, data.step, record, data.recipe, centre[kept], scale[kept]
    )


def _copies(values: np.ndarray, preference: list[int]) -> dict[int, int]:
    """Columns that repeat another in other units. Each would hide the other from every test."""
    values = np.nan_to_num(values)
    glimpse = values[:: max(1, len(values) // 50)]
    originals: list[int] = []
    copies = {}
    for column in preference:
        alike = np.abs(np.abs(glimpse[:, originals]) - np.abs(glimpse[:, [column]])).max(axis=0)
        for original in np.array(originals, int)[alike < 10 * _SAME]:
            sign = np.sign(values[:, original] @ values[:, column])
            if np.std(values[:, column] - sign * values[:, original]) < _SAME:
                copies[column] = int(original)
                break
        else:
            originals.append(column)
    return copies
