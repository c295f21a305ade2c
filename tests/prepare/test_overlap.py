import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hawk.data.prepare.overlap import copied_rows, copied_runs


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 6), st.integers(0, 3), st.integers(10, 3000))
def test_fresh_rows_are_no_copies_however_they_are_rounded(seed, columns, digits, rows):
    train, test = np.random.default_rng(seed).gamma(1, size=(2, rows, columns)).round(digits)
    assert not copied_rows(train, test).any()


def test_nor_are_those_of_a_drought():
    train, test = np.random.default_rng(0).gamma(1, size=(2, 1000, 3)).round(2)
    train[:20] = test[:600] = 0
    assert not copied_rows(train, test).any()


@pytest.mark.parametrize(("find", "step"), [(copied_runs, 1), (copied_rows, 1), (copied_rows, -1)])
def test_copies_are_found_among_fresh_rows(find, step):
    train, test = np.random.default_rng(0).gamma(1, size=(2, 1000, 3)).round(3)
    test[100:112] = train[500:512][::step]
    assert np.flatnonzero(find(train, test)).tolist() == [*range(100, 112)]
