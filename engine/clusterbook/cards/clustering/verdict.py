"""Whether the clusters are real, in plain words."""

from clusterbook.analysis.clustering import Clustering
from clusterbook.cards.clustering.wording import silhouette_band
from clusterbook.cards.model import Verdict
from clusterbook.geometry.scaling import is_loggable
from clusterbook.language import _, listing, ngettext, number
from clusterbook.validation.profiles import NumberProfile
from clusterbook.validation.resampling import Stability
from clusterbook.validation.verdict import REASONABLE, WEAK

_SLICED = 0.3  # The share of a skewed column's variance that the clusters must explain to be blamed on it.


def verdict(result: Clustering) -> Verdict:
    judgement, k = result.judgement, result.k
    match judgement.finding:
        case "outliers":
            text = _(
                "Nearly everything is in one cluster, and the rest are stray objects, so the silhouette of {silhouette} "
                "says little. Check those objects for errors, or try transform = log or another method."
            ).format(silhouette=number(result.separation.silhouette, "0.00"))
            return Verdict(_("These clusters only isolate outliers"), _joined(text, _skew(result)), "bad")
        case "no_structure":
            advice = _skew(result) or _("They can serve as convenient slices of one cloud, but not as natural groups.")
            return Verdict(_("No evidence that these clusters are real"), _joined(_separation(result), advice), "bad")
        case "unstable":
            advice = _("The table does seem to have groups, but not these: try another number of clusters.")
            text = _joined(_separation(result), _stability(result), advice)
            return Verdict(_("These clusters do not hold up"), text, "bad")
        case "partly_real":
            text = _joined(_separation(result), _stability(result), _handfuls(result))
            return Verdict(_("Only some of these clusters hold up"), text, "caution")
    silhouette = result.separation.silhouette
    if silhouette >= REASONABLE or not result.chance.is_beaten:
        headline = ngettext("The {k} cluster is real", "The {k} clusters are real", k)
    elif silhouette >= WEAK:
        headline = ngettext(
            "The {k} cluster is real, with some overlap", "The {k} clusters are real, with some overlap", k
        )
    else:
        headline = ngettext(
            "The {k} cluster is real, but overlaps heavily", "The {k} clusters are real, but overlap heavily", k
        )
    sure = isinstance(result.stability, Stability) and (silhouette >= WEAK or not result.chance.is_beaten)
    return Verdict(
        headline.format(k=k), _joined(_separation(result), _stability(result)), "good" if sure else "caution"
    )


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _separation(result: Clustering) -> str:
    if result.chance.is_beaten:
        text = _(
            "Their mean silhouette is {silhouette} ({band}), clearly above the {chance} of similar tables with no groups."
        )
    elif result.judgement.claims_structure:
        text = _(
            "Their mean silhouette is only {silhouette}, but it cannot judge the chains and rings that this method follows."
        )
    else:
        text = _("Their mean silhouette is {silhouette}, and similar tables with no groups at all reach {highest}.")
    silhouette = result.separation.silhouette
    return text.format(
        silhouette=number(silhouette, "0.00"),
        band=silhouette_band(silhouette),
        chance=number(result.chance.expected, "0.00"),
        highest=number(result.chance.look_alikes.max(), "0.00"),
    )


def _stability(result: Clustering) -> str:
    stability, shaky = result.stability, result.judgement.shaky
    if not isinstance(stability, Stability):
        return _("Their stability was not tested.")
    if not shaky:
        text = _("Every cluster comes back when the data are resampled (stability {lowest} or more).")
    elif len(shaky) == result.k:
        text = _("No cluster comes back reliably when the data are resampled (stability {highest} at best).")
    elif len(shaky) == 1:
        text = _("Cluster {clusters} does not come back reliably when the data are resampled (stability {lowest}).")
    else:
        text = _(
            "Clusters {clusters} do not come back reliably when the data are resampled (stability down to {lowest})."
        )
    lowest, highest = (number(value, "0.00") for value in (stability.jaccard.min(), stability.jaccard.max()))
    return text.format(clusters=result.names_of(shaky), lowest=lowest, highest=highest)


def _handfuls(result: Clustering) -> str:
    handfuls = result.judgement.handfuls
    return (
        _("Too small to count as a group: cluster {clusters}.").format(clusters=result.names_of(handfuls))
        if handfuls
        else ""
    )


def _skew(result: Clustering) -> str:
    data = result.data
    sliced = [
        f'"{profile.column.name}"'
        for profile, logged, values in zip(result.profiles, data.scaling.logged, data.raw.T, strict=False)
        if isinstance(profile, NumberProfile) and isinstance(profile.eta2, float) and profile.eta2 >= _SLICED
        if not logged and is_loggable(values, data.weights)
    ]
    text = _("The clusters mostly slice the long tail of {columns}: try transform = log.")
    return text.format(columns=listing(sliced, 4)) if sliced else ""
