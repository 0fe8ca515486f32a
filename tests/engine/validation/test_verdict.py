import numpy as np
import pandas as pd
import pytest

import clusterbook as cb
from clusterbook.cards.building import build_card
from clusterbook.validation.clouds import clouds_of_cases
from sample_tables import named

DRAWS = np.random.default_rng(0)
CORRELATED = 0.8 * DRAWS.normal(size=(400, 1)) + 0.6 * DRAWS.normal(size=(400, 3))
STRUCTURELESS = {
    "correlated": CORRELATED,
    "lognormal": np.exp(CORRELATED),
    "uniform": DRAWS.uniform(size=(400, 2)),
    "ratings": np.clip(np.round(3.5 + CORRELATED), 1, 5),
    "outliers": np.vstack([CORRELATED, CORRELATED[:4] + 30]),
}


@pytest.mark.parametrize("kind", STRUCTURELESS)
def test_no_structure_is_claimed_in_one_cloud(kind):
    assert build_card(cb.choose_k(STRUCTURELESS[kind], gap=False)).verdict.headline == "No cluster structure"
    assert not cb.cluster(STRUCTURELESS[kind], k=2).judgement.claims_structure


def test_a_good_silhouette_from_skew_or_outliers_is_explained():
    skewed, stray = (cb.cluster(STRUCTURELESS[kind], k=2) for kind in ("lognormal", "outliers"))
    assert skewed.figure("silhouette") > 0.5 and "transform = log" in build_card(skewed).verdict.text
    assert stray.figure("silhouette") > 0.9 and stray.judgement.finding == "outliers"


def test_a_cluster_too_many_is_named():
    centres = np.repeat([[0, 0, 0], [12, 0, 0], [0, 12, 0], [0, 0, 12]], 40, axis=0)
    result = cb.cluster(centres + np.random.default_rng(0).normal(size=centres.shape), k=5)
    assert result.judgement.finding == "partly_real" and result.judgement.shaky
    assert result.names_of(result.judgement.shaky) in build_card(result).verdict.text


def test_two_neighbouring_groups_are_not_left_as_one():
    centres = np.repeat([[0, 0], [8, 0], [14, 24]], 100, axis=0)
    result = cb.choose_k(centres + np.random.default_rng(1).normal(size=centres.shape), standardize=False)
    assert (result.suggested, result.recommended) == (2, 3)


def test_one_common_factor_makes_no_groups_of_variables():
    draws = np.random.default_rng(3)
    table = named(draws.normal(size=(300, 1)) * np.linspace(0.5, 2, 12) + draws.normal(size=(300, 12)))
    assert cb.choose_k(table, mode="variables").recommended == 1


def test_look_alikes_keep_skew_steps_and_correlation_but_close_gaps():
    two_peaks = np.repeat([0, 10], 200) + DRAWS.normal(size=400)
    data = np.column_stack([STRUCTURELESS["lognormal"][:, 0], STRUCTURELESS["ratings"][:, 1], two_peaks])
    make = clouds_of_cases(data, np.zeros(3, bool))
    cloud, data = pd.DataFrame(np.vstack([make(np.random.default_rng(at)) for at in range(10)])), pd.DataFrame(data)
    assert cloud[0].skew() > 2 and set(cloud[1]) == {1, 2, 3, 4, 5}
    assert cloud.corr("spearman")[0][1] == pytest.approx(data.corr("spearman")[0][1], abs=0.05)
    assert not data[2].between(4, 6).any() and cloud[2].between(4, 6).mean() > 0.08
