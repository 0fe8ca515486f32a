"""Names beside points, placed so that none covers another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.cards.charts.plot import LABEL_SIZE, Side, outward, plotted
from clusterbook.cards.lettering import text_width
from clusterbook.cards.model import Chart, Series
from clusterbook.language import _

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""

_LINE = 12
_OFFSET = 5
_SHIFTS = (0, -7, 7, -13, 13)
"""Pixels down from its point at which a name may stand."""


def with_labels(chart: Chart, points: Floats, names: Sequence[str]) -> Chart:
    """Each name, in turn, takes the free place that hides the fewest points. One that finds none is left out."""
    plot = plotted(chart)
    marks = [trace for trace in plot.traces if trace.draw == "points"]
    marks_x = plot.x.pixel(np.concatenate([trace.x for trace in marks]))
    marks_y = plot.y.pixel(np.concatenate([trace.y for trace in marks]))
    taken: list[Box] = []
    placed: dict[Side, list[tuple[float, float, str]]] = {}
    for (x, y), across, down, name in zip(
        points.tolist(), plot.x.pixel(points[:, 0]), plot.y.pixel(points[:, 1]), names, strict=True
    ):
        choices = []
        for side in get_args(Side):
            for shift in _SHIFTS if side in ("left", "right") else (0,):
                left, top, right, bottom = box = _box(across, down + shift, side, text_width(name, LABEL_SIZE))
                if left > plot.x.start and right < plot.width and not any(_overlap(box, other) for other in taken):
                    hidden = np.count_nonzero(
                        (marks_x > left) & (marks_x < right) & (abs(marks_y * 2 - top - bottom) < 16)
                    )
                    choices.append(
                        (min(int(hidden), 3) + abs(shift) / 6 + 1.5 * (side != outward(x, y)), side, shift, box)
                    )
        if choices:
            _cost, side, shift, box = min(choices)
            taken.append(box)
            placed.setdefault(side, []).append((x, y + shift / plot.y.unit, name))

    series = list(chart.series)
    for side, labels in placed.items():
        xs, ys, texts = zip(*labels, strict=True)
        series.append(Series(_("Names"), ys, xs, "labels", "ink", texts, side))
    # Fixed, so that the names' own places cannot move the scales that they were fitted to.
    x_axis = replace(chart.x, limits=(plot.x.low, plot.x.high), step=plot.x.step)
    y_axis = replace(chart.y, limits=(plot.y.low, plot.y.high), step=plot.y.step)
    reading = chart.how_to_read
    if len(taken) < len(names):
        reading += " " + _("Names that would cover others are left out.")
    return replace(chart, how_to_read=reading, x=x_axis, y=y_axis, series=series)


def _box(x: float, y: float, side: Side, width: float) -> Box:
    left = {"right": x + _OFFSET, "left": x - _OFFSET - width}.get(side, x - width / 2)
    top = {"above": y - _OFFSET - _LINE, "below": y + _OFFSET}.get(side, y - _LINE / 2)
    return left, top, left + width, top + _LINE


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] + 2 and other[0] < one[2] + 2 and one[1] < other[3] and other[1] < one[3]
