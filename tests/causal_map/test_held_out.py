"""The maps use every row of dataset_train, and the skill comes from a search without test rows."""

import numpy as np
import pytest
import xarray as xr

import hawk
from hawk.data.prepare.stored import StoredField
from hawk.examples.teleconnection import teleconnection

FIELD, INDICES, _ = teleconnection(30, months=240)
SKILL = ["r2", "r2_baseline", "r2_gain"]


def rain_map(field=FIELD, indices=INDICES, **options):
    return hawk.causal_map(dataset_train=[field, indices], target_column_name="rain", **options)


def with_test_files(field=FIELD, **options):
    test = [field.isel(time=slice(180, None)), INDICES[180:]]
    return rain_map(field.isel(time=slice(180)), INDICES[:180], dataset_test=test, **options)


@pytest.mark.parametrize(
    "options", [{}, {"test": "RobustParCorr", "months": [11, 12, 1, 2, 3]}, {"exogenous": "nao"}]
)
def test_the_maps_are_those_of_every_row_and_the_skill_that_of_the_split(options):
    cut, whole = rain_map(**options), rain_map(test_fraction=0, **options)
    split = with_test_files(**options)
    xr.testing.assert_allclose(*(own.get("maps").drop_vars(SKILL) for own in (cut, whole)))
    xr.testing.assert_allclose(*(own.get("maps")[SKILL] for own in (cut, split)))
    found = cut.to_dict()
    assert found["scores"] == pytest.approx(split.to_dict()["scores"])
    assert (found["data"]["rows_train"], found["data"]["rows_test"]) == (180, 60)
    assert any("The maps use every row" in note for note in found["data"]["notes"])


def test_a_test_file_changes_only_the_skill():
    changed = FIELD.copy(deep=True)
    changed.rain[180:] = changed.rain[180:].to_numpy()[::-1] * 3
    one, other = (with_test_files(field).get("maps") for field in (FIELD, changed))
    xr.testing.assert_identical(one.drop_vars(SKILL), other.drop_vars(SKILL))
    assert not one.r2.equals(other.r2)


def test_a_driver_that_varies_only_in_the_test_rows_is_mapped_but_earns_no_skill():
    late = np.r_[np.zeros(180), np.random.default_rng(0).standard_normal(60)]
    field = teleconnection(30, months=240, regions=())[0]
    field.rain[1:] += 5 * field.rain.std().item() * late[:-1, None, None]
    found = rain_map(field, INDICES[[]].assign(late=late)).to_dict()
    assert (found["drivers"][0]["share"], found["drivers"][0]["main_lag"]) == (1, 1)
    assert found["scores"]["r2_gain"] is None


def test_the_second_search_reads_nothing_again(monkeypatch):
    reads, read = [], StoredField.read
    monkeypatch.setattr(
        StoredField, "read", lambda own, cells: reads.append(len(cells)) or read(own, cells)
    )
    rain_map()
    assert reads == [6, 60]  # a sample in which to look for cycles, and then each cell
