"""How many clusters to use, in plain words."""

from collections.abc import Iterator

from clusterbook.analysis.choose_k import Comparison
from clusterbook.cards.clustering.wording import silhouette_band
from clusterbook.cards.model import Verdict
from clusterbook.language import _, listing, ngettext, number
from clusterbook.notes import Unavailable
from clusterbook.validation.verdict import WEAK


def recommendation(result: Comparison) -> Verdict:
    if result.recommended == 1:
        return Verdict(_("No cluster structure"), " ".join(_why_none(result)), "bad")
    k = result.recommended
    headline = ngettext("Use {k} cluster", "Use {k} clusters", k).format(k=k)
    return Verdict(
        headline, " ".join(_why_this_many(result)), "good" if result.separations[k].silhouette >= WEAK else "caution"
    )


def _why_none(result: Comparison) -> Iterator[str]:
    best, settings = result.suggested, result.settings
    words = {
        "first": settings.k_min,
        "last": settings.k_max,
        "k": best,
        "silhouette": number(result.separations[best].silhouette, "0.00"),
        "chance": number(result.chances[best].look_alikes.max(), "0.00"),
    }
    yield _("No k from {first} to {last} gives clusters that can be told from chance.").format(**words)
    reasons = {
        "outliers": _("The best silhouette, {silhouette} at k = {k}, comes from isolating a few outliers."),
        "unstable": _("The best silhouette is {silhouette} at k = {k}, but those clusters do not survive resampling."),
    }
    usual = _("The best silhouette is {silhouette} at k = {k}, and similar tables with no groups reach {chance}.")
    yield reasons.get(result.judgements[best].finding, usual).format(**words)
    if not isinstance(result.gap, Unavailable):
        if result.gap.choice == 1:
            yield _("The gap statistic agrees.")
        else:
            yield _("The gap statistic picks k = {k}, but skewed or stepped columns alone can cause that.").format(
                k=result.gap.choice
            )


def _why_this_many(result: Comparison) -> Iterator[str]:
    k = result.recommended
    silhouette, chance = result.separations[k].silhouette, result.chances[k]
    if chance.is_beaten:
        text = _(
            "The mean silhouette at k = {k} is {silhouette} ({band}), clearly above the {chance} of similar tables with no groups."
        )
    else:
        text = _(
            "At k = {k} the clusters come back when the data are resampled; a silhouette cannot judge their shapes."
        )
    yield text.format(
        k=k,
        silhouette=number(silhouette, "0.00"),
        band=silhouette_band(silhouette),
        chance=number(chance.expected, "0.00"),
    )
    choices = _choices(result)
    if agreeing := [name for name, choice in choices.items() if choice == k]:
        yield _("For this k: {indices}.").format(indices=listing(agreeing))
    if others := [f"{name} (k = {choice})" for name, choice in choices.items() if choice not in (k, 1)]:
        yield _("For another: {indices}.").format(indices=listing(others))
    if 1 in choices.values():
        yield _(
            "The gap statistic finds no cluster structure; it tends to miss clusters that a first split does not reveal."
        )
    if k != result.suggested:
        yield _("Set k = {k} for the full analysis, since k = auto follows the silhouette alone.").format(k=k)


def _choices(result: Comparison) -> dict[str, int]:
    choices = {_("silhouette"): result.suggested}
    if not isinstance(result.gap, Unavailable):
        choices[_("gap statistic")] = result.gap.choice
    for name, field, sign in (
        (_("Calinski–Harabasz"), "calinski_harabasz", 1),
        (_("Davies–Bouldin"), "davies_bouldin", -1),
        (_("Dunn"), "dunn", 1),
    ):
        scores = {line.k: sign * value for line in result.table if isinstance(value := getattr(line, field), float)}
        if scores:
            choices[name] = max(scores, key=lambda k: scores[k])
    return choices
