"""The full analysis of one partition."""

from dataclasses import replace

import numpy as np

from clusterbook.analysis.alignment import align
from clusterbook.analysis.checks import low_silhouette_warning
from clusterbook.analysis.clustering import Clustering
from clusterbook.analysis.objects import Objects, gather_objects
from clusterbook.analysis.result import takes
from clusterbook.analysis.supplied import ClusterName, as_partition, supplied_column, values_as_column
from clusterbook.arrays import Ints
from clusterbook.clustering.fit import Fit
from clusterbook.geometry.recoding import with_stray_text
from clusterbook.language import _
from clusterbook.notes import note
from clusterbook.refusals import Refusal, folded, nearest
from clusterbook.settings.clustering import MOST_CLUSTERS, ClusterSettings
from clusterbook.table import Table
from clusterbook.table.headings import EXTRA
from clusterbook.validation.indices import Separation, separations


@takes(ClusterSettings)
def cluster(table: Table, requested: ClusterSettings) -> Clustering:
    """Cluster the rows or columns of a table. The result has `labels`, `to_dict()` and a card: see `card`."""
    settings = _with_checked_extras(requested.effective())
    brought, separation = settings.labels is not None, None
    least = 2 if brought else settings.k_min if settings.k == "auto" else settings.k
    objects = gather_objects(table, settings, least + 1)
    names: list[ClusterName]
    if brought:
        fit, names = _brought_partition(objects)
    else:
        if settings.k == "auto":
            objects, fit, separation = _best_by_silhouette(objects.with_range_that_fits())
        else:
            objects.require_room_for(settings.k)
            [fit] = objects.fit_all([settings.k])
        names = list(range(1, fit.k + 1))
    alignment = None
    if settings.align_with is not None:
        fit, names, alignment = align(fit, *_supplied_partition(objects, "align_with"))
        separation = None
    settings = objects.settings.changed(k=fit.k, stability=settings.stability is not False and not brought)
    return Clustering(settings, objects.data, replace(objects, settings=settings), fit, names, alignment, separation)


def _best_by_silhouette(objects: Objects) -> tuple[Objects, Fit, Separation]:
    settings = objects.settings
    fits = objects.fit_all(range(settings.k_min, settings.k_max + 1))
    scores = separations(objects.geometry, [fit.labels for fit in fits], settings.fit_seed)
    fit, best = max(zip(fits, scores, strict=True), key=lambda pair: pair[1].silhouette)
    text = _("k = {k} was chosen automatically: it has the highest mean silhouette from k = {first} to {last}.")
    chosen = note("k_auto", text.format(k=fit.k, first=settings.k_min, last=settings.k_max))
    return replace(objects, settings=settings.changed(chosen, *low_silhouette_warning(best.silhouette))), fit, best


def _brought_partition(objects: Objects) -> tuple[Fit, list[ClusterName]]:
    labels, names = _supplied_partition(objects, "labels")
    if labels.min() < 0:
        raise Refusal(_("Every variable needs a label: fill the gaps in labels."))
    if not 2 <= len(names) <= (most := min(len(objects) - 1, MOST_CLUSTERS)):
        text = _("A partition to evaluate needs from 2 to {most} groups, and labels has {count}.")
        raise Refusal(text.format(most=most, count=len(names)))
    return Fit(labels), names


def _supplied_partition(objects: Objects, setting: str) -> tuple[Ints, list[ClusterName]]:
    given = getattr(objects.settings, setting)
    if objects.are_variables:
        values = given.split(",") if isinstance(given, str) else given
        column, rows = values_as_column(setting, values, len(objects)), np.arange(len(objects))
    else:
        column, rows = supplied_column(objects.data.table, objects.settings, setting), objects.data.rows
    column = with_stray_text(column)
    return as_partition(column, column.values[rows])


def _with_checked_extras(settings: ClusterSettings) -> ClusterSettings:
    extras = tuple(dict.fromkeys(map(folded, settings.extra_columns)))
    for extra in extras:
        if extra not in EXTRA:
            text = _('{name} cannot be "{value}": the nearest choice is {nearest}.')
            raise Refusal(text.format(name="extra_columns", value=extra, nearest=nearest(extra, EXTRA)))
    return settings.changed(extra_columns=extras)
