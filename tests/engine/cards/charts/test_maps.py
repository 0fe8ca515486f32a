from itertools import combinations

import numpy as np
import pytest

from clusterbook.cards.charts.maps import biplot, mds_map
from clusterbook.cards.charts.plot import plotted


def cloud(n):
    return np.random.default_rng(n).normal(size=(n, 2)), np.where(np.arange(n) < 0.8 * n, 1, 2)


def names_on(chart):
    return [label for one in chart.series for label in one.labels]


def test_the_longest_arrow_reaches_85_per_cent_of_the_farthest_point():
    scores, loadings = np.array([[6.0, 8], [-3, -4], [-3, -4.5]]), np.array([[0.3, 0.4], [0.2, 0]])
    chart = biplot(scores, loadings, [0.688, 0.193], ["a", "b"], np.array([1, 2, 2]))
    arrows = next(one for one in chart.series if one.draw == "arrows")
    assert np.column_stack([arrows.x, arrows.y]) == pytest.approx(17 * loadings)
    assert "68.8%" in chart.x.title and "19.3%" in chart.y.title
    assert sorted(names_on(chart)) == ["a", "b"]


def test_many_points_are_thinned_in_proportion_whatever_their_order():
    scores, labels = cloud(20_000)
    chart, mirrored = (biplot(scores[::step], np.eye(2), [0.5, 0.5], "ab", labels[::step]) for step in (1, -1))
    assert [len(one.x) for one in chart.series[1:3]] == [4000, 1000]
    assert np.array_equal(chart.series[1].x, mirrored.series[1].x)
    assert "5,000 of the 20,000" in chart.how_to_read


def test_only_the_forty_outermost_points_are_named_and_they_survive_thinning():
    points, labels = cloud(20_000)
    chart = mds_map(points, [str(point) for point in range(len(points))], labels)
    outermost = np.argsort(-np.hypot(*(points - points.mean(axis=0)).T))[:40]
    assert len(names_on(chart)) > 20 and set(map(int, names_on(chart))) <= set(outermost)
    assert set(points[outermost, 0]) <= {x for one in chart.series[:2] for x in one.x}


def test_names_of_points_in_one_place_do_not_pile_up():
    points = np.repeat([[0.0, 0], [1, 1]], 15, axis=0)
    chart = mds_map(points, [f"Name {point}" for point in range(30)], np.repeat([1, 2], 15))
    plot = plotted(chart)
    for trace in (one for one in plot.traces if one.draw == "labels"):
        places = np.column_stack([plot.x.pixel(trace.x), plot.y.pixel(trace.y)])
        assert all(abs(one - other).max() >= 11.9 for one, other in combinations(places, 2))
    assert 4 <= len(names_on(chart)) < 30 and "left out" in chart.how_to_read


@pytest.mark.parametrize("stretch", [(1, 1), (1000, 1), (1e-6, 1e-5), (1, 0), (0, 0)])
def test_a_unit_is_as_long_on_both_axes_and_every_point_is_inside(stretch):
    points, labels = cloud(50)
    points = points * stretch
    plot = plotted(mds_map(points, ["a"] * 50, labels))
    assert plot.x.unit == pytest.approx(-plot.y.unit)
    assert np.all(points >= (plot.x.low, plot.y.low)) and np.all(points <= (plot.x.high, plot.y.high))
    assert 0 < plot.x.start < plot.x.stop < plot.width and 0 < plot.y.stop < plot.y.start < plot.height


def test_noise_is_named_and_comes_last():
    chart = mds_map(cloud(6)[0], "abcdef", np.array([0, 0, 1, 1, 2, 2]))
    assert [(one.name, one.colour) for one in chart.series[:3]] == [("Cluster 1", 1), ("Cluster 2", 2), ("Noise", 0)]


def test_points_on_a_line_still_have_two_axes():
    along = np.linspace(-5, 5, 10)
    plot = plotted(mds_map(np.column_stack([along, 1e-16 * along**2]), list("abcdefghij"), np.repeat([1, 2], 5)))
    assert abs(plot.y.unit) == pytest.approx(abs(plot.x.unit))
    assert plot.y.low <= 0 < plot.y.high
