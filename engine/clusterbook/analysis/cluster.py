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
from clusterbook.clustering.em import Scores
from clusterbook.clustering.fit import Fit
from clusterbook.geometry.recoding import with_stray_text
from clusterbook.language import _, number
from clusterbook.notes import note, warning
from clusterbook.refusals import Refusal, folded
from clusterbook.settings.base import no_such_choice
from clusterbook.settings.clustering import MOST_CLUSTERS, ClusterSettings
from clusterbook.table import Table
from clusterbook.table.headings import EXTRA
from clusterbook.validation.indices import Separation, separations


@takes(ClusterSettings)
def cluster(table: Table, requested: ClusterSettings) -> Clustering:
    """Cluster the rows or columns of a table. The result has `labels`, `to_dict()` and a card: see `card`."""
    settings = _with_checked_extras(requested.effective())
    least = 2 if settings.labels is not None else settings.k_min if settings.k == "auto" else settings.k
    return cluster_objects(gather_objects(table, settings, least + 1))


def cluster_objects(objects: Objects) -> Clustering:
    brought, separation, by_k = objects.settings.labels is not None, None, dict[int, Scores]()
    names: list[ClusterName]
    if brought:
        fit, names = _brought_partition(objects)
    else:
        if objects.method.family == "density":
            fit = _found_by_density(objects)
        elif objects.settings.k != "auto":
            objects.require_room_for(objects.settings.k)
            [fit] = objects.fit_all([objects.settings.k])
        elif objects.method.family == "model":
            objects, fit, by_k = _best_by_bic(objects.with_range_that_fits())
        else:
            objects, fit, separation = _best_by_silhouette(objects.with_range_that_fits())
        names = list(range(1, fit.k + 1))
    alignment = None
    if objects.settings.align_with is not None and fit.k:
        fit, names, alignment = align(fit, *_supplied_partition(objects, "align_with"))
        separation = None
    stability = objects.settings.stability is not False and not brought
    settings = objects.settings.changed(k=fit.k, stability=stability, **fit.chosen_settings())
    objects = replace(objects, settings=settings)
    return Clustering(settings, objects.data, objects, fit, names, alignment, separation, by_k)


def _found_by_density(objects: Objects) -> Fit:
    [fit] = objects.fit_all([])
    if fit.k > MOST_CLUSTERS:
        text = _("These settings give {count} clusters, and at most {limit} can be reported: raise min_points.")
        raise Refusal(text.format(count=number(fit.k), limit=number(MOST_CLUSTERS)))
    return fit


def _best_by_bic(objects: Objects) -> tuple[Objects, Fit, dict[int, Scores]]:
    models = objects.fit_models()
    k, ks = min(models, key=lambda k: models[k].rank), list(models)
    text = _("k = {k} was chosen automatically: it has the lowest BIC from k = {first} to {last}.")
    notes = [note("k_auto", text.format(k=k, first=ks[0], last=ks[-1]))]
    if k == ks[-1] < objects.most_clusters:
        notes.append(warning("bic_falling", _("BIC was still falling at k_max, so it has found no best k.")))
    by_k = {k: model.scores for k, model in models.items()}
    return replace(objects, settings=objects.settings.changed(*notes)), models[k], by_k


def _best_by_silhouette(objects: Objects) -> tuple[Objects, Fit, Separation]:
    settings = objects.settings
    fits = objects.fit_all(objects.ks_to_try)
    scores = separations(objects.geometry, [fit.labels for fit in fits], settings.fit_seed)
    fit, best = max(zip(fits, scores, strict=True), key=lambda pair: pair[1].silhouette)
    text = _("k = {k} was chosen automatically: it has the highest mean silhouette from k = {first} to {last}.")
    chosen = note("k_auto", text.format(k=fit.k, first=settings.k_min, last=settings.k_max))
    return replace(objects, settings=settings.changed(chosen, *low_silhouette_warning(best.silhouette))), fit, best


def _brought_partition(objects: Objects) -> tuple[Fit, list[ClusterName]]:
    labels, names = _supplied_partition(objects, "labels")
    if labels.min() < 0:
        raise Refusal(_("Every variable needs a label: fill the gaps in labels."))
    most = min(len(objects) - 1, MOST_CLUSTERS)
    if not 2 <= len(names) <= most:
        text = _("A partition to evaluate needs from 2 to {most} groups, and labels has {count}.")
        raise Refusal(text.format(most=most, count=len(names)))
    return Fit(labels), names


def _supplied_partition(objects: Objects, setting: str) -> tuple[Ints, list[ClusterName]]:
    given = getattr(objects.settings, setting)
    if objects.are_variables:
        values = given.split(",") if isinstance(given, str) else given
        column, rows = with_stray_text(values_as_column(setting, values, objects.index)), np.arange(len(objects))
    else:
        supplied = supplied_column(objects.data.table, objects.settings, setting)
        assert supplied is not None
        column, rows = supplied, objects.data.rows
    return as_partition(column, column.values[rows])


def _with_checked_extras(settings: ClusterSettings) -> ClusterSettings:
    extras = tuple(dict.fromkeys(map(folded, settings.extra_columns)))
    for extra in extras:
        if extra not in EXTRA:
            raise no_such_choice("extra_columns", extra, EXTRA)
    return settings.changed(extra_columns=extras)
