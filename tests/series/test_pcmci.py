import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.independence_tests.robust_parcorr import RobustParCorr

import hawk
from benchmarks import stock
from hawk.data.prepare.prepared import Period
from hawk.examples.basin import DRIVERS, TARGET, basin
from hawk.examples.network import network
from hawk.stats.pcmci.cmiknn import FastCMIknn
from hawk.stats.pcmci.parcorr import FastParCorr, FastRobustParCorr
from hawk.stats.pcmci.samples import Samples
from hawk.stats.surrogates import SurrogateTest
from tests.series.tables import AWKWARD, awkward, lagged_cause


def links(table, **options):
    return hawk.pcmci(dataset_train=table, **options).to_dict()["links"]


def samples_of(values, max_lag=1):
    return Samples(Period(values, np.ones(len(values), bool)), max_lag)


@pytest.mark.parametrize("test", ["ParCorr", "RobustParCorr"])
@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("seed", range(3))
def test_both_engines_give_the_same_graph_and_values(test, kind, seed):
    table, options = awkward(kind, seed)
    fast, reference = (
        pd.DataFrame(links(table, test=test, max_lag=2, engine=engine, **options))
        for engine in ("fast", "reference")
    )
    pd.testing.assert_frame_equal(fast, reference, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_the_graph_is_that_of_an_untouched_tigramite(seed):
    table = network(8, 500, 1, seed)
    found = links(table, max_lag=2, anomalies="none", test_fraction=0)
    assert stock.link_set(found) == stock.pcmci_links(table, ParCorr(), 2)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    closeness=st.sampled_from([1, 1e-2, 1e-4, 0]),
    gaps=st.sampled_from([0, 0.1]),
    robust=st.booleans(),
)
def test_collinear_and_constant_conditions_give_the_stock_value(seed, closeness, gaps, robust):
    random = np.random.default_rng(seed)
    values = random.normal(size=(120, 6)) @ (np.eye(6) + 0.3)
    values[:, 4] = 2 * values[:, 2] + closeness * values[:, 4]
    values[2:, 5] = 3.0  # varies only in the rows that are cut
    values[random.random(120) < gaps, 3] = np.nan
    frame = DataFrame(np.nan_to_num(values, nan=1e300), missing_flag=1e300)
    ours = (FastRobustParCorr if robust else FastParCorr)(samples_of(values))
    theirs = RobustParCorr() if robust else ParCorr()
    answers = []
    for test in (ours, theirs):
        test.set_dataframe(frame)
        conditions = [(2, 0), (3, -2), (4, 0), (5, 0)]
        answers.append(test.run_test([(0, -1)], [(1, 0)], conditions, 1, alpha_or_thres=0.01))
    assert answers[0] == pytest.approx(answers[1], abs=1e-9)


@settings(max_examples=40)
@given(
    conditions=st.integers(0, 4),
    rows=st.integers(25, 400) | st.sampled_from([64, 128, 2100]),
    likeness=st.sampled_from([0, 0.3, 100]),
)
def test_cmiknn_has_the_stock_statistic(conditions, rows, likeness):
    values = np.random.default_rng(rows).normal(size=(rows, 6)) @ (np.eye(6) + likeness)
    others = [(2 + number, 0) for number in range(conditions)]
    ours = FastCMIknn(samples_of(values, 0), SurrogateTest(9, 0.1), seed=0)
    xyz = np.array([0, 1, *[2] * conditions])
    ranks = values.T.argsort().argsort() * 1.0  # the stock test's own noise would swap close values
    expected = CMIknn(workers=1).get_dependence_measure(ranks[: len(xyz)], xyz)
    value = ours.run_test([(0, 0)], [(1, 0)], others, 0, 0.1)[0]
    assert value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("null", ["common cause", "autocorrelated", "tied"])
def test_cmiknn_rejects_true_independence_at_the_nominal_rate(null):
    def rejects(seed):
        values = np.random.default_rng(seed).normal(size=(300, 3))
        if null == "autocorrelated":
            values = pd.DataFrame(values).ewm(alpha=0.4).mean().to_numpy()
            values = values / values.std(axis=0)
        else:
            values[:, :2] += 0.7 * values[:, 2:]
            values[:, :2] = values[:, :2].round(0 if null == "tied" else 9)
        test = FastCMIknn(samples_of(values, 0), SurrogateTest(99, 0.05), seed)
        given = [] if null == "autocorrelated" else [(2, 0)]
        return test.run_test([(0, 0)], [(1, 0)], given, 0, 0.05)[2]

    assert 8 <= sum(map(rejects, range(400))) <= 34  # 20 expected; three standard errors


def test_cmiknn_works_past_the_range_of_16_bit_ranks():
    from scipy.special import digamma

    from hawk.stats.kernels.rank_information import conditional_information, rank_type

    count = 33_000
    ranks = np.arange(count).astype(rank_type(count))
    shuffled = np.random.default_rng(0).permutation(ranks)
    table, nothing = digamma(np.arange(count + 1)), np.empty((0, count), ranks.dtype)
    copy, unrelated = conditional_information(
        ranks, np.array([ranks, shuffled]), nothing, 6600, table
    )
    assert (copy, unrelated) == pytest.approx((np.log(5), 0), abs=0.002)


def test_cmiknn_finds_a_u_shape_on_both_engines_where_parcorr_cannot():
    table = lagged_cause(100, shape=lambda x: 2 * np.cos(2 * x), seed=2)[["x", "target"]]
    options = {"dataset_train": table, "max_lag": 1, "test_fraction": 0, "alpha": 0.05}
    assert hawk.pcmci(**options).to_dict()["selected"] == []
    for engine in ("fast", "reference"):
        found = hawk.pcmci(**options, test="CMIknn", surrogates=19, engine=engine).to_dict()
        assert found["selected"] == ["x"]


@pytest.mark.parametrize("test", ["RobustParCorr", "CMIknn"])
def test_rank_tests_link_rainy_series_only_where_they_are_linked(test):
    def selected(seed):
        random = np.random.default_rng(seed)
        chance = 0.3 + 0.25 * np.cos(2 * np.pi * np.arange(600) / 12)
        idle, cause, own = (random.random((3, 600)) < chance) * random.gamma(0.7, 8, (3, 600))
        table = pd.DataFrame(
            {"idle": idle, "cause": cause, "target": own + 2 * np.roll(cause, 1)},
            pd.date_range("1970", periods=600, freq="MS"),
        )
        found = hawk.pcmci(dataset_train=table, test=test, max_lag=1, surrogates=99).to_dict()
        return found["selected"], [link for link in found["links"] if link["lag"] == 0]

    runs = [selected(seed) for seed in range(8)]
    assert all("cause" in names for names, _ in runs)
    assert sum(len(same_step) for _, same_step in runs) <= 1


def test_too_few_surrogates_do_not_lose_a_near_deterministic_link():
    table = lagged_cause(200, noise=0.01)
    found = hawk.pcmci(dataset_train=table, test="CMIknn", max_lag=1, surrogates=20).to_dict()
    assert found["selected"] == ["x"]
    assert found["options"]["surrogates"] == 99
    assert "99 were used" in found["warnings"][0]


@pytest.mark.parametrize("test", ["ParCorr", "RobustParCorr"])
def test_the_basin_has_its_planted_drivers(test):
    found = links(basin(), target_column_name=TARGET, test=test, max_lag=2, alpha=0.005)
    into = {k["source"]: [k["lag"]] for k in found if k["target"] == TARGET != k["source"]}
    assert into == DRIVERS


def test_a_link_that_leaves_the_target_selects_nothing():
    table = lagged_cause(600).rename(columns={"x": "target", "target": "effect"})
    found = hawk.pcmci(dataset_train=table).to_dict()
    assert found["selected"] == []
    assert ("target", "effect", 1, "directed") in stock.link_set(found["links"])


def test_a_same_step_link_keeps_its_direction_or_its_lack_of_one():
    noise = np.random.default_rng(1).normal(size=(3, 800))
    collider = pd.DataFrame({"a": noise[0], "z": noise[1], "target": noise.sum(axis=0)})
    assert stock.link_set(links(collider, max_lag=0)) == {
        ("a", "target", 0, "directed"),
        ("z", "target", 0, "directed"),
    }
    pair = hawk.pcmci(dataset_train=collider[["target", "z"]], max_lag=0).to_dict()
    assert [link["type"] for link in pair["links"]] == ["undirected"]
    assert pair["selected"] == ["z"]
    assert "do not tell which is cause" in pair["summary"]


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_forbidden_links_are_absent_and_orient_their_reverse(engine):
    assert links(lagged_cause(400), forbid=["x:target"], engine=engine, alpha=0.001) == []
    noise = np.random.default_rng(1).normal(size=(3, 400))
    pair = pd.DataFrame({"a": noise[0], "b": noise[2], "target": noise[0] + noise[1]})
    ring = ["target:a", "a:b", "b:target"]
    found = links(pair, forbid=ring, max_lag=0, engine=engine)
    assert stock.link_set(found) == {("a", "target", 0, "directed")}


def test_the_tables_and_graphml_hold_every_link():
    result = hawk.pcmci(dataset_train=basin(), target_column_name=TARGET)
    expected = pd.DataFrame(result.to_dict()["links"])
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(result.to_bytes("links"))), expected)
    graph = nx.read_graphml(io.BytesIO(result.to_bytes("graphml")))
    edges = {(a, b, facts["lag"]) for a, b, facts in graph.edges(data=True)}
    assert edges == set(expected[["source", "target", "lag"]].itertuples(index=False, name=None))


def test_the_walker_circulation(shared_data):
    files = sorted((shared_data / "walker").glob("iera5_*"))
    wind, west = "iera5_u10m_160-180E_5--5N_n", "iera5_w700_130-150E_20-0N_n"
    found = links(files, target_column_name=west, max_lag=3, test_fraction=0)
    (link,) = [k for k in found if (k["source"], k["target"], k["lag"]) == (wind, west, 0)]
    assert link["type"] == "directed"
    assert link["strength"] == pytest.approx(0.22, abs=0.03)
