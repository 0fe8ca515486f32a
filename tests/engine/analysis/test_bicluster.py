"""`bicluster` and `choose_biclusters` as a user of Python meets them."""

import numpy as np
import pandas as pd
import pytest
from planted_blocks import OWN_KIND, expression, planted

import clusterbook as cb
from clusterbook.cards.building import build_card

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


class TestCounts:
    def test_they_are_searched_on_a_log_scale(self):
        sample = expression()
        result = cb.bicluster(sample.table)
        assert result.to_dict()["settings"]["transform"] == "log"
        assert result.biclusters == cb.bicluster(np.log1p(sample.table), transform="none").biclusters
        assert cb.consensus_score(result, sample.blocks) > 0.9
        assert not result.like_chance

    @pytest.mark.parametrize("options", [{"transform": "none"}, {"standardize": False}, {"method": "coclustering"}])
    def test_they_keep_their_scale_where_it_is_wanted(self, options):
        result = cb.bicluster(expression().table, **{"method": "bimax", "k": 2, **options})
        assert not result.data.scaling.logged.any()

    def test_one_column_of_another_kind_keeps_the_scale_of_all(self):
        table = expression().table.assign(even=np.linspace(0, 1, 400))
        assert not cb.bicluster(table, method="bimax", k=1).data.scaling.logged.any()

    @pytest.mark.parametrize("by_row", [False, True])
    @pytest.mark.parametrize("method", OWN_KIND)
    def test_baselines_alone_are_no_biclusters(self, method, by_row):
        result = cb.bicluster(expression(count=0).table, method=method, k=3, standardize_rows=by_row)
        assert result.like_chance == list(result.numbers)

    def test_the_remedy_for_baselines_works(self):
        sample = expression()
        assert "standardize_rows" in build_card(cb.bicluster(sample.table, method="bimax", k=3)).blocks[0].text
        result = cb.bicluster(sample.table, method="bimax", k=3, standardize_rows=True)
        assert cb.consensus_score(result, sample.blocks) > 0.8
        assert not result.like_chance


@pytest.mark.parametrize("missing", ["mean", "median"])
def test_filled_gaps_leave_a_table_of_ones_and_zeros_as_it_is(missing):
    values = np.zeros((10, 6))
    values[:8, :3] = values[8:, 3:] = 1
    values[0, 0] = values[1, 4] = np.nan
    result = cb.bicluster(values, method="bimax", k=2, missing=missing)
    assert result.biclusters == [(list(range(8)), ["0", "1", "2"]), ([8, 9], ["3", "4", "5"])]


def test_bimax_reads_true_and_false_as_ones_and_zeros():
    ones = planted("ones").table
    assert cb.bicluster(ones > 0, method="bimax", k=3).biclusters == cb.bicluster(ones, method="bimax", k=3).biclusters


def test_a_table_of_text_is_not_sent_to_a_metric_that_biclustering_lacks():
    with pytest.raises(cb.Refusal, match=r"not numeric.*add others"):
        cb.bicluster(np.where(SMALL > 5, "high", "low"))
