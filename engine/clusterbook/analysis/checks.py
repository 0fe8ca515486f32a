"""The validation that `cluster` and `choose_k` share, on samples where the objects are too many."""

from collections.abc import Mapping, Sequence

import numpy as np

from clusterbook.analysis.objects import Objects
from clusterbook.arrays import Ints
from clusterbook.clustering.fit import Fit
from clusterbook.geometry import pairs
from clusterbook.geometry.answers import Answers, with_gaps_drawn
from clusterbook.geometry.preparation import nominal_columns
from clusterbook.geometry.sampling import stratified_sample
from clusterbook.geometry.space import MixedGeometry, NumericGeometry
from clusterbook.language import _, number
from clusterbook.notes import Note, note, warning
from clusterbook.seeds import stream
from clusterbook.validation import chance, resampling
from clusterbook.validation.clouds import clouds_of_cases, clouds_of_variables
from clusterbook.validation.mds import as_coordinates
from clusterbook.validation.verdict import WEAK


def sample_for(objects: Objects, partitions: Sequence[Ints], size: int) -> Ints:
    """It keeps the shares of the finest partition, and has a member of every cluster of the others."""
    sample = stratified_sample(partitions[-1], size, objects.settings.fit_seed)
    for labels in partitions[:-1] if len(sample) < len(objects) else ():
        for absent in np.flatnonzero(np.bincount(labels[sample] + 1, minlength=labels.max() + 2)[1:] == 0):
            sample = np.union1d(sample, np.flatnonzero(labels == absent)[:2])
    return sample


def chances(objects: Objects, fits: Mapping[int, Fit], by_silhouette: bool) -> list[chance.Chance]:
    """`fits` are by the k that was asked for. A method that is not judged by the silhouette has its own measure."""
    partitions, seed = [fit.labels for fit in fits.values()], objects.settings.fit_seed
    sample = sample_for(objects, partitions, chance.SAMPLE)
    geometry = objects.geometry.take(sample)
    untouched = len(sample) == len(objects) and not np.isnan(geometry.matrix).any()
    if objects.are_variables:
        clouds = clouds_of_variables(geometry.matrix, ignore_signs=geometry.metric.name == "abs_correlation")
    elif isinstance(geometry.metric, Answers):
        geometry = geometry.of(with_gaps_drawn(geometry.matrix, stream(seed, "gaps")), geometry.weights)
        # Yes and no are categories, however they are coded.
        two_valued = np.array([len(np.unique(values)) <= 2 for values in geometry.matrix.T])
        clouds = clouds_of_cases(geometry.matrix, nominal_columns(objects.data.columns) | two_valued)
    elif isinstance(geometry, MixedGeometry):
        clouds = clouds_of_cases(geometry.matrix, nominal_columns(objects.data.columns))
    else:
        if not isinstance(geometry, NumericGeometry):
            geometry, untouched = NumericGeometry(as_coordinates(geometry.square()), geometry.weights), False
        clouds = clouds_of_cases(geometry.matrix, np.zeros(geometry.matrix.shape[1], bool))
    fitter = objects.fitter_like(fits)
    if by_silhouette:
        return chance.against_chance(geometry, [labels[sample] for labels in partitions], clouds, objects.fit, seed)
    own = list(fits.values()) if untouched else fitter(geometry, list(fits), seed)
    return chance.by_own_measure(geometry, dict(zip(fits, own, strict=True)), clouds, fitter, seed)


def resampled(
    objects: Objects, fits: Mapping[int, Fit], keep_votes: bool
) -> tuple[Ints, dict[int, resampling.Resampled]]:
    """The objects that took part, and the outcome for each k."""
    settings = objects.settings
    sample = sample_for(objects, [fit.labels for fit in fits.values()], resampling.EXACT_UP_TO)
    return sample, resampling.resample(
        objects.geometry.take(sample),
        {k: fit.labels[sample] for k, fit in fits.items()},
        objects.fitter_like(fits),
        resampling.redrawn_features if objects.are_variables else resampling.redrawn_objects,
        settings.replicates,
        settings.resampling_seed,
        keep_votes,
    )


def sampling_note(objects: Objects, size: int, text: str) -> list[Note]:
    """`text` has the fields {size} and {count}."""
    return [note("sampled", text.format(size=number(size), count=number(len(objects))))] if len(objects) > size else []


def shared_notes(objects: Objects, was_resampled: bool) -> list[Note]:
    """What the geometry and the size of the table mean for the figures."""
    geometry, notes = objects.geometry, []
    if not isinstance(geometry, NumericGeometry):
        text = _(
            "{reason} So there are no sums of squares, variance explained, Calinski–Harabasz, Hartigan, Hopkins, "
            "Duda–Hart, gap statistic, elbow plot or biplot."
        )
        notes.append(note("no_means", text.format(reason=geometry.no_means.reason)))
    elif not geometry.metric.is_euclidean:
        text = _(
            "Sums of squares, variance explained, Calinski–Harabasz and Hartigan are Euclidean, whatever the metric."
        )
        notes.append(note("euclidean_indices", text))
    if len(objects) > pairs.EXACT_UP_TO:
        text = _(
            "Silhouettes, medoids and Dunn's index compare each of the {count} objects with a sample of about {size}."
        )
        notes += sampling_note(objects, pairs.SAMPLE, text)
    if was_resampled:
        text = _("Resampling ran on a sample of about {size} of the {count} objects, which keeps the cluster shares.")
        notes += sampling_note(objects, resampling.EXACT_UP_TO, text)
    text = _("The comparison with chance ran on a sample of about {size} of the {count} objects.")
    return notes + sampling_note(objects, chance.SAMPLE, text)


def low_silhouette_warning(best: float) -> list[Note]:
    text = _("The best mean silhouette is only {value}: under 0.25, no number of clusters separates the objects well.")
    return [warning("low_silhouette", text.format(value=number(best, "0.00")))] if best < WEAK else []
