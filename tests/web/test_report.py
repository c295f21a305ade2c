"""The report's order and words, and how it fits a phone and a sheet of paper."""

from dataclasses import replace

import pandas as pd
import pytest
from lxml import html

import hawk
from hawk.examples import basin
from hawk.report.tables import csv_bytes, readable
from hawk.result import Result
from tests.web.browser import Page

LONG = "near_surface_air_temperature_anomaly_of_the_upper_catchment_"


@pytest.fixture(scope="module")
def result():
    table = basin.basin().rename(columns=lambda name: LONG + name).assign(station="Köln")
    return hawk.pcmci(dataset_train=table, target_column_name=LONG + basin.TARGET)


def with_links(result, links):
    finding = replace(result.finding, tables=result.finding.tables | {"links": links})
    options = result.process.options.parse({"dataset_train": basin.basin(5)})
    return Result(result.process, options, finding).get("report")


def test_the_finding_leads_and_the_file_needs_nothing_else(result):
    report = html.fromstring(result.get("report"))
    assert [part.tag for part in report.body[1:4]] == ["h1", "p", "figure"]
    assert report.body[2].text == result.summary
    assert report.xpath("//h2/text()")[:5] == [
        "Evidence",
        "Held-out skill",
        "What was done to the data",
        "Assumptions",
        "What to cite",
    ]
    assert "Set aside: station. It holds text, not numbers." in report.text_content()
    assert all(source.startswith("data:") for source in report.xpath("//@src | //@href"))
    assert "The data cannot tell" not in report.text_content()


def test_links_without_a_direction_are_explained_by_name(result):
    links = pd.DataFrame(
        [("rain", "flow", "directed"), ("<soil>", "heat", "undirected"), ("a", "b", "conflicting")],
        columns=["source", "target", "type"],
    )
    words = html.fromstring(with_links(result, links)).text_content()
    assert "cannot tell which is the cause between <soil> and heat." in words
    assert "The tests point both ways between a and b." in words
    assert "rain and flow" not in words


@pytest.mark.parametrize(("media", "width"), [("screen", 320), ("print", 665)])
def test_long_names_and_wide_tables_stay_within_the_page(result, driver, tmp_path, media, width):
    wide = pd.DataFrame(-0.123, range(50), [f"effect_state_{number}" for number in range(30)])
    report = with_links(result, wide)
    assert "the first 40 of 50 rows and 12 of 30 columns; links.csv has them all" in report
    (tmp_path / "report.html").write_text(report, "utf-8")
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    try:
        assert Page(driver, tmp_path.as_uri()).open("report.html", width).overflow() == 0
    finally:
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def test_cells_are_rounded_by_column():
    table = pd.DataFrame(
        {"p_value": [1.0, 2e-9, None], "lag": [1.0, -0.0, None], "kept": [True, False, pd.NA]}
    )
    assert readable(table, 5) == (
        ["p-value", "lag", "kept"],
        [["1.000", "1", "yes"], ["2.0e-09", "0", "no"], ["–", "–", "–"]],
    )


def test_a_csv_disarms_formulas_and_leaves_negative_labels_alone():
    table = pd.DataFrame({"=name": ["-1", "-2.5", "-1+A1", "@x"]})
    assert csv_bytes(table).decode().split() == ["'=name", "-1", "-2.5", "'-1+A1", "'@x"]
