"""Limits, and files that point elsewhere. Each points only at files that the test wrote."""

import gzip
import io
import subprocess
import sys
import zipfile

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from hawk import InputError
from hawk.core import limits
from hawk.data.read.documents import read_json
from tests.reading import read_arrays, read_table

CAPPED = """
import resource, sys
from hawk import InputError
from hawk.data.options import SeriesOptions
from hawk.data.prepare.series import prepare_series
from hawk.data.prepare.samples import read_samples
import h5py, hawk.data.prepare.fields, openpyxl, psutil

cap = psutil.Process().memory_info().vms + 400 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    options = SeriesOptions.parse({"dataset_train": path})
    for read in (prepare_series, lambda options: read_samples(options.dataset_train, "", None)):
        try:
            read(options)
            print("accepted")
        except InputError as error:
            print(error)
        if "gzip" in path:
            break
"""


def rewritten_workbook(change):
    pd.DataFrame({"a": [1.5, 2.5]}).to_excel(source := io.BytesIO(), index=False)
    packed = io.BytesIO()
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return packed.getvalue()


def declare(path, chunks=None, **sizes):
    with netCDF4.Dataset(path, "w") as dataset:
        for name, size in sizes.items():
            dataset.createDimension(name, size)
            dataset.createVariable(name, "f4", name, zlib=True)
            if size < 10_000:
                dataset[name][:] = np.arange(size) / 100
        dataset.createVariable("target", "f8", tuple(sizes), zlib=True, chunksizes=chunks)


def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "gzip").write_bytes(gzip.compress(b"1,2\n" * 2**22) * 130)
    (tmp_path / "rows").write_bytes(b"a,b\n" + b"1,2\n" * (limits.ROWS + 1))
    (tmp_path / "columns").write_bytes((b"1.5," * limits.COLUMNS + b"2\n") * 3)
    (tmp_path / "values").write_bytes((b"1.5," * 999 + b"2\n") * 50 + b"1,2\n" * 300_000)
    far = rewritten_workbook(lambda xml: xml.replace(b'"3"', b'"999999"').replace(b"A2", b"XFD2"))
    (tmp_path / "cells").write_bytes(far)
    declare(tmp_path / "steps", time=10**9)
    declare(tmp_path / "field", time=5000, lat=5000, lon=5000)
    declare(tmp_path / "chunk", (1000, 600, 600), time=1000, lat=600, lon=600)
    names = ["gzip", "rows", "columns", "values", "cells", "steps", "field", "chunk"]
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in names)]
    run = subprocess.run(command, capture_output=True, text=True, timeout=100)
    told = [line.split()[:3] for line in run.stdout.splitlines()]
    expected = ["bytes", *np.repeat([*names[1:6], "bytes", "bytes"], 2)]
    assert told == [["Too", "many", what] for what in expected], run.stderr


def test_a_workbook_is_measured_before_it_is_unpacked(file_of, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000_000)
    with pytest.raises(InputError, match="Too many bytes"):
        read_table([file_of(rewritten_workbook(lambda xml: xml + b" " * 1_000_000))])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_workbook_entities_are_refused(encoding, file_of):
    def with_entity(xml):
        text = '<!DOCTYPE worksheet [<!ENTITY e "7">]>' + xml.decode().replace("1.5", "&e;")
        return text.encode(encoding)

    with pytest.raises(InputError, match="XML entities"):
        read_table([file_of(rewritten_workbook(with_entity))])


@pytest.mark.parametrize("way", ["link", "storage", "virtual", "loop"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_netcdf_cannot_reach_another_file(way, pack, tmp_path, file_of):
    other = str(tmp_path / "other.h5")
    with h5py.File(other, "w") as file:
        file["x"] = np.arange(30.0)
    with h5py.File(tmp_path / "outer.h5", "w") as file:
        file["own"] = np.arange(30.0)
        group = file.create_group("inner")
        if way == "link":
            group["x"] = h5py.ExternalLink(other, "x")
        elif way == "storage":
            file.create_dataset("x", (30,), "u1", external=[(other, 0, 30)])
        elif way == "virtual":
            layout = h5py.VirtualLayout((30,), "f8")
            layout[:] = h5py.VirtualSource(other, "x", (30,))
            file.create_virtual_dataset("x", layout)
        else:
            group["x"] = group
    with pytest.raises(InputError, match="another file or through a link") as caught:
        read_arrays([file_of(pack((tmp_path / "outer.h5").read_bytes()))])
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize(
    "kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]
)
@pytest.mark.parametrize(("length", "names"), [(501, "xy"), (None, "xy"), (None, "x")])
def test_netcdf_that_is_cut_short_is_not_filled_with_zeros(kind, length, names, tmp_path, file_of):
    with netCDF4.Dataset(tmp_path / "a", "w", format=kind) as dataset:
        dataset.createDimension("row", length)
        for name in names:
            dataset.createVariable(name, "i2", "row")[:] = np.arange(501)
            dataset[name].units = "K"
    assert read_table([file_of((tmp_path / "a").read_bytes())])["x"].iloc[-1] == 500
    with pytest.raises(InputError, match="cut short") as caught:
        read_arrays([file_of((tmp_path / "a").read_bytes()[:-4])])
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize("read", [lambda file: read_table([file]), read_json])
@pytest.mark.parametrize("form", ["{}", "file://{}\n", "trian.csv", r"C:\My data\a, b.xlsx"])
def test_a_typed_path_is_never_opened(read, form, tmp_path, file_of):
    (tmp_path / "real").write_text("[1]\n2\n3\n")
    with pytest.raises(InputError, match="looks like a mistyped path") as caught:
        read(file_of(form.format(tmp_path / "real")))
    assert str(tmp_path) not in str(caught.value)


def test_a_classic_header_with_a_false_count_is_refused_at_once(file_of):
    content = bytearray(xr.Dataset({"x": ("row", [1.0])}).to_netcdf(engine="scipy"))
    content[12] = 0x7F  # the number of dimensions
    with pytest.raises(InputError, match="damaged"):
        read_arrays([file_of(bytes(content))])
