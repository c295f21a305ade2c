"""Whatever a file holds, it gives a result or an InputError that shows no path."""

import contextlib
import gzip
import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hawk import InputError
from hawk.data.options import SeriesOptions
from hawk.data.prepare.series import prepare_series
from hawk.data.read.documents import read_json
from tests.reading import read_arrays, read_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CELLS = [
    "",
    " ",
    "NA",
    "-",
    "0",
    "1",
    "12",
    "-999",
    "1,5",
    "1.234",
    "1e308",
    "inf",
    "1e-320",
    "9" * 30,
]
CELLS += ["2001", "2001.5", "2001-02-30", "0001-01-01", "01/02/03", "24:00", "DJF", "Jan", "²", "٣"]
CELLS += [
    "target",
    "year",
    "month",
    "date",
    "time",
    "week",
    "doy",
    "True",
    '"',
    "#",
    "\n",
    "\r",
    "\t",
    ";",
]


@cache
def samples():
    dates = pd.date_range("2001", periods=36, freq="MS", name="date")
    table = pd.DataFrame(np.random.default_rng(0).random((36, 2)).round(2), dates, ["x", "target"])
    table.to_excel(book := io.BytesIO())
    texts = [
        table.to_csv(),
        table.to_csv(index=False),
        table.to_csv(date_format="%d.%m.%Y %H:%M", sep=";", decimal=","),
        table.assign(year=dates.year, month=dates.month).to_csv(index=False),
        table.assign(time=dates.year + (dates.month - 1) / 12).round(3).to_csv(index=False),
        pd.DataFrame(table["x"].to_numpy().reshape(3, 12), [2001, 2002, 2003]).to_csv(
            header=False, sep=" "
        ),
    ]
    field = table.to_xarray().expand_dims(lat=[0.0, 10.0], lon=[5.0, 6.0])
    arrays = [bytes(field.to_netcdf(engine="scipy")), bytes(field.to_netcdf(engine="netcdf4"))]
    return texts, [*arrays, book.getvalue(), gzip.compress(texts[0].encode(), mtime=0)]


def try_readers(content, folder):
    (path := folder / "target.dat").write_bytes(content)
    options = SeriesOptions.parse({"dataset_train": path})
    files = options.dataset_train
    for read, source in ((read_table, files), (read_arrays, files), (read_json, files[0])):
        try:
            read(source)
        except InputError as error:
            assert str(folder) not in str(error)
    with contextlib.suppress(InputError):
        prepared = prepare_series(options)
        assert prepared.train.values.shape[1] == len(prepared.names)
        assert not np.isinf(prepared.train.values).any()


@settings(max_examples=200)
@given(
    st.integers(0, 5),
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 4), st.sampled_from(CELLS)), max_size=5),
    st.sampled_from([1, 2, 3, 99, 99, 99]),
)
def test_tables_with_odd_cells(tmp_path_factory, sample, edits, kept):
    text = samples()[0][sample]
    separator = next(sign for sign in ";, " if sign in text)
    rows = [line.split(separator) for line in text.splitlines()[:kept]]
    for row, column, cell in edits:
        cells = rows[row % len(rows)]
        cells[column % len(cells)] = cell
    try_readers("\n".join(map(separator.join, rows)).encode(), tmp_path_factory.getbasetemp())


@given(
    st.binary()
    | st.lists(st.sampled_from([*CELLS, *",,,\n\n"]), max_size=40).map("".join).map(str.encode)
)
def test_anything(tmp_path_factory, content):
    try_readers(content, tmp_path_factory.getbasetemp())


@settings(max_examples=80)
@given(st.integers(0, 3), st.integers(0, 2**32))
def test_damaged_binary_files(tmp_path_factory, sample, seed):
    random = np.random.default_rng(seed)
    content = np.frombuffer(samples()[1][sample], np.uint8).copy()
    content[random.integers(len(content), size=3)] = random.integers(256, size=3)
    end = random.integers(len(content)) if random.random() < 0.2 else None
    try_readers(content[:end].tobytes(), tmp_path_factory.getbasetemp())
