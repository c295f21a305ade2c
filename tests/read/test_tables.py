import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from hawk import InputError
from hawk.data.read.documents import read_json
from tests.reading import read_arrays, read_table

TRUTH = pd.DataFrame(
    {
        "date": pd.date_range("2001-01-01", periods=8, unit="s"),
        "débit": [1234.5, 2.25, -3.5, 4.0, 5.125, 6.5, 7.75, 8.5],
        "rain": [0.5, 0.0, 12.25, 3.0, 0.125, 0.0, 1.5, 2.5],
    }
)
CLEAN = TRUTH.to_csv(index=False)
HEAD, BODY = CLEAN.split("\n", 1)
GERMAN = TRUTH.to_csv(index=False, sep=";", decimal=",")


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


ROWS = [list(TRUTH), *TRUTH.to_numpy().tolist()]
SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "quoted decimal commas": TRUTH.to_csv(index=False, decimal=","),
    "thousands points": GERMAN.replace("1234,5", "1.234,5"),
    "thousands spaces": GERMAN.replace("1234,5", "1\u202f234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "typographic minus": CLEAN.replace("-3.5", "−3.5"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Station 12, daily values\nExported,2024-01-31\n\n" + CLEAN,
    "position": "lat,lon,height\n52.5,13.4,38\n\n" + CLEAN,
    "padded title": "Basin,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "comments": "# a, b, c\n" + CLEAN.replace("2001-01-04", "# new gauge, 3\n2001-01-04"),
    "names in a comment": "# " + CLEAN,
    "units": f"{HEAD}\n,m3/s,mm\n{BODY}",
    "one unit": f"{HEAD}\n,,mm\n{BODY}",
    "dashes for units": f"{HEAD}\n-,,-\n{BODY}",
    "groups": f",River,Weather\n{CLEAN}",
    "empty rows": CLEAN.replace("2001-01-04", "\n,,\n  \n2001-01-04") + ",,\n\n",
    "totals and source": CLEAN + "Total,1265.125,19.875\nSource: the agency, 2020\n",
    "quotes and stray spaces": TRUTH.add_suffix(" ").to_csv(index=False, quoting=1),
    "line break in a name": CLEAN.replace("rain", '"rain\n"'),
    "trailing separators": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "row numbers": TRUTH.to_csv(),
    "row names of R": HEAD + "\n" + TRUTH.to_csv(header=False),
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook(ROWS),
    "xlsx with notes": workbook([["Read me"]], [["Title"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table(spelling, file_of):
    pd.testing.assert_frame_equal(read_table([file_of(SPELLINGS[spelling])]), TRUTH)


@pytest.mark.parametrize(
    "mark",
    ["", "NA", "n/a", "NaN", "-", "--", "?", "M", "#DIV/0!", "inf", "-999", "-99.99", "1e20"],
)
@pytest.mark.parametrize("row", [0, 3, 7])
def test_missing_marks(mark, row, file_of):
    marked = TRUTH.astype(object)
    marked.loc[row, "rain"] = mark
    table = read_table([file_of(marked.to_csv(index=False))])
    np.testing.assert_array_equal(table["rain"], TRUTH["rain"].mask(TRUTH.index == row))


def test_a_code_among_real_values_is_a_value_unless_declared(file_of):
    file = file_of("flux,pressure\n-999,999.9\n-870,1003.2\n400,998.1\n")
    assert read_table([file]).notna().all(axis=None)
    assert read_table([file], missing_value=-999)["flux"].isna().tolist() == [True, False, False]


def test_labels_stay_text(file_of):
    text = "a,sex,intervened\n" + "1.5,M,\n2.5,F,\n" * 200 + "3.5,None,a\n"
    table = read_table([file_of(text)])
    assert table["sex"].tolist()[-3:] == ["M", "F", "None"]
    assert table["intervened"].dropna().tolist() == ["a"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("flow\n1,5\n2,25\n3\n", {"flow": [1.5, 2.25, 3]}),
        ("0,1\n0.5,1.5\n2.5,3.5\n", {"0": [0.5, 2.5], "1": [1.5, 3.5]}),
        ("0.5 1.5\n2.5 3.5\n", {"column_1": [0.5, 2.5], "column_2": [1.5, 3.5]}),
        ("depth,10,20\n1,2,3\n4,5,6\n", {"depth": [1, 4], "10": [2, 5], "20": [3, 6]}),
        ("a,b\nlow rain,x\nhigh,y\n", {"a": ["low rain", "high"], "b": ["x", "y"]}),
        ("a,b\nx,1\ny,2\n", {"a": ["x", "y"], "b": [1, 2]}),
        ("A ANOM B ANOM\n1 2 3 4\n", {"A": [1], "A_ANOM": [2], "B": [3], "B_ANOM": [4]}),
        ("x,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("m,k\n1,2\n3,4\n", {"m": [1, 3], "k": [2, 4]}),
    ],
)
def test_small_tables(text, expected, file_of):
    assert read_table([file_of(text)]).to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEAD + "\n", "no rows of data"),
        (CLEAN.replace("12.25", "about 12"), "data row 3 has 'about 12'"),
        (CLEAN.replace("1234.5", "<0.1"), "data row 1 has '<0.1'"),
        (CLEAN.replace("8.5", "high"), "data row 8 has 'high'"),
        (CLEAN.replace("12.25", "12,25"), "row 3 .* 4 cells.*decimal commas"),
        (CLEAN.replace(",", " ").replace("-3.5", ""), "row 3 .* 2 cells"),
        (CLEAN.replace("débit", "rain"), "2 columns named 'rain'"),
        (GERMAN.replace(";", ","), "decimal commas"),
        ("date,flow\n2001-01-01,1,5\n2001-01-02,2,5\n", "decimal commas"),
        ('a,b\n"1,234",1\n"2,345",2\n', "decimals or thousands"),
        ("<!DOCTYPE html><html>Not found</html>", "a web page"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old .* Excel"),
        (bytes(range(256)), "not text"),
        (gzip.compress(CLEAN.encode())[:-20], "incomplete gzip"),
    ],
)
def test_bad_tables_name_the_cause(content, message, file_of):
    with pytest.raises(InputError, match=message):
        read_table([file_of(content)])


def test_a_year_to_a_row(file_of):
    values = np.arange(24).reshape(2, 12) / 4
    rows = "".join(f"{1990 + at} {' '.join(map(str, row))}\n" for at, row in enumerate(values))
    rows = rows.replace("5.75", "-9.0")
    expected = [*values.ravel()[:-1], np.nan]
    months = "YEAR Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec\n"
    seasons = "Year DJF JFM FMA MAM AMJ MJJ JJA JAS ASO SON OND NDJ\n"
    for text in (
        f"1990 1991\n{rows} -9\n An index, version 2\n",
        f"# x [K] an index\n{rows.replace(' -9.0', '-999.9')}",
        months + rows.replace(" -9.0", ""),
        seasons + rows.replace("-9.0", "-99.9"),
    ):
        table = read_table([file_of(text, "nao")])
        np.testing.assert_array_equal(table["nao"], expected)
        assert table["month"].tolist() == [*range(1, 13)] * 2


def test_files_join_below_or_beside_each_other(file_of):
    for parts in ([TRUTH[:3], TRUTH[3:]], [TRUTH[["date", "débit"]], TRUTH[["date", "rain"]]]):
        files = [file_of(part.to_csv(index=False), f"p{at}") for at, part in enumerate(parts)]
        pd.testing.assert_frame_equal(read_table(files), TRUTH, check_like=True)
    with pytest.raises(InputError, match="do not pair up"):
        read_table([TRUTH[:3], TRUTH[["rain"]]])


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_netcdf_keeps_labels_and_dimensions(kind, pack, tmp_path, file_of):
    images = np.arange(24.0).reshape(4, 2, 3)
    variables = {"image": (("sample", "y", "x"), images), "label": ("sample", ["a", "", "bé", "a"])}
    xr.Dataset(variables).to_netcdf(tmp_path / "a.nc", format=kind)
    file = file_of(pack((tmp_path / "a.nc").read_bytes()))
    np.testing.assert_array_equal(read_arrays([file, file])["image"], np.tile(images, (2, 1, 1)))
    assert read_table([file])["label"].fillna("none").tolist() == ["a", "none", "bé", "a"]


def test_a_table_as_arrays_lies_along_time_or_row(file_of):
    assert read_arrays([file_of(CLEAN)])["rain"].sel(date="2001-01-03").item() == 12.25
    assert read_arrays([TRUTH[["rain"]]])["rain"].dims == ("row",)


def test_json(file_of):
    assert read_json(file_of('{"a": "é"}'.encode("utf-8-sig"))) == {"a": "é"}
    with pytest.raises(InputError, match="not valid JSON"):
        read_json(file_of("[" * 100_000))
    with pytest.raises(InputError, match="'rain' is given twice"):
        read_json(file_of('{"variables": {"rain": 1, "rain": 2}}'))


@given(
    values=st.lists(st.tuples(*[st.floats(-90, 90, width=32)] * 3), min_size=3, max_size=12),
    style=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " ."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    name=st.sampled_from(["Höhe", "niño", "T_°C", "précip", "µg", "portata_m³", "Å"]),
)
def test_what_pandas_writes_is_read_back(values, style, encoding, name, tmp_path_factory):
    from hawk.core.files import File

    frame = pd.DataFrame(values, columns=[name, "b", "c"]).round(2)
    path = tmp_path_factory.getbasetemp() / "written"
    frame.to_csv(path, sep=style[0], decimal=style[1], encoding=encoding, index=False)
    pd.testing.assert_frame_equal(read_table([File(path, "a", "a")]), frame)
