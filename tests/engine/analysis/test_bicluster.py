"""`bicluster` and `choose_biclusters` as a user of Python meets them."""

import numpy as np
import pandas as pd
import pytest
from planted_blocks import OWN_KIND, planted

import clusterbook as cb

SMALL = np.random.default_rng(0).uniform(1, 9, (8, 4))


def test_memberships_and_submatrices_follow_the_tables_index():
    table = planted("layers").table.rename(index="gene {}".format)
    table.iloc[3, 0] = np.nan
    result = cb.bicluster(table)
    assert result.rows.index.equals(table.index)
    assert result.rows.loc["gene 3"].isna().all()
    expected = table.loc[result.rows[2].fillna(False), result.columns[2]]
    pd.testing.assert_frame_equal(result.submatrix(2), expected)
    assert result.to_dict()["biclusters"][1]["rows"] == table.index.get_indexer(expected.index).tolist()
    assert result.row_labels is result.to_dict()["row_labels"] is None
    with pytest.raises(cb.Refusal, match="numbered from 1"):
        result.submatrix(0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "bimax", "k": 0}, "k = 0"),
        ({"method": "bimax", "k": 9}, "9 complete rows and the table has 8"),
        ({"method": "fabia", "k": 5}, "5 usable columns and the table has 4"),
        ({"method": "coclustering", "k": 5}, "5 usable columns and the table has 4"),
        ({"method": "coclustering", "k_max": 6}, "k_max = 6"),
    ],
)
def test_a_k_out_of_reach_is_refused(options, words):
    with pytest.raises(cb.Refusal, match=words):
        cb.bicluster(SMALL, **options)


def test_a_default_k_max_shrinks_with_a_note():
    choice = cb.choose_biclusters(SMALL, method="coclustering")
    assert [line["k"] for line in choice.to_dict()["table"]] == [2, 3, 4]
    assert any("k_max = 10" in note.text for note in choice.notes)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("method", ["bimax", "cheng_church", "fabia", "coclustering"])
def test_k_auto_finds_the_planted_number(method, count):
    table = planted(OWN_KIND[method], count=count).table
    result = cb.bicluster(table, method=method, k_max=6)
    assert result.settings.k == count
    assert "k_chosen" in {note.code for note in result.notes}
    assert result.biclusters == cb.bicluster(table, method=method, k=count).biclusters


def test_gains_are_differences_of_fractions():
    first, second = cb.choose_biclusters(planted("ones").table, method="bimax", k_max=3).to_dict()["table"]
    assert first["gain"] is None
    assert 0 < second["gain"] == second["variance_explained"] - first["variance_explained"] < 1


def test_plaid_says_that_it_chooses_the_number_itself():
    choice = cb.choose_biclusters(planted("layers").table).to_dict()
    assert (choice["suggested"], choice["rule"], len(choice["table"])) == (3, "method", 1)


def test_stability_that_cannot_be_measured_is_a_warning():
    choice = cb.choose_biclusters(np.eye(12), method="bimax", stability=True)
    assert choice.notes[0].code == "stability_unmeasured"
