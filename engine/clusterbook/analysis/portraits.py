"""What sets each cluster apart, as a sentence and as a short name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clusterbook.language import _, listing, number
from clusterbook.table import Kind
from clusterbook.validation.profiles import CategoryProfile, NumberProfile, Profile

NOTABLE = 0.3
"""How many standard deviations from the whole a cluster must lie for that to be worth saying."""

_IN_A_NAME, _IN_A_SENTENCE = 2, 3
_UNIT = re.compile(r"(?<=\w{3}),? \(?(?:mm|cm|km|g|kg|mg|ml|usd|eur|USD|EUR|%|мм|см|км|кг|руб)\)?$")


@dataclass(frozen=True)
class Portrait:
    name: str
    sentence: str


@dataclass(frozen=True)
class _Trait:
    strength: float
    short: str
    long: str


def portraits(clustered: Sequence[Profile], described: Sequence[Profile], k: int) -> list[Portrait]:
    """Names come from the columns that formed the clusters; a sentence adds the most telling of the others."""
    own, other = (
        [_traits(profiles, cluster) for cluster in range(k)] for profiles in (clustered or described, described)
    )
    extra = other if clustered else [[] for _cluster in range(k)]
    return [
        Portrait(name, _sentence([*traits[:_IN_A_SENTENCE], *more[:1]]))
        for name, traits, more in zip(_distinct_names(own), own, extra, strict=True)
    ]


def _sentence(traits: Sequence[_Trait]) -> str:
    if not traits:
        return _("Close to the overall average on every column.")
    return _("Stands out for {traits}.").format(traits=listing(trait.long for trait in traits))


def _distinct_names(traits: Sequence[Sequence[_Trait]]) -> list[str]:
    def name(cluster: int, count: int) -> str:
        words = ", ".join(trait.short for trait in traits[cluster][:count]) or _("near the average")
        return words[0].upper() + words[1:]

    names = [name(cluster, _IN_A_NAME) for cluster in range(len(traits))]
    names = [name(at, _IN_A_NAME + 1) if names.count(each) > 1 else each for at, each in enumerate(names)]
    return [f"{each} ({at + 1})" if names.count(each) > 1 else each for at, each in enumerate(names)]


def _traits(profiles: Sequence[Profile], cluster: int) -> list[_Trait]:
    def found() -> Iterator[_Trait]:
        for each in profiles:
            if isinstance(each, NumberProfile):
                if abs(each.z_scores[cluster]) >= NOTABLE:
                    yield _number_trait(each, cluster)
            elif np.nan_to_num(each.z_scores[:, cluster]).max() >= NOTABLE:
                yield _category_trait(each, cluster)

    return sorted(found(), key=lambda trait: -round(trait.strength, 9))


def _number_trait(profile: NumberProfile, cluster: int) -> _Trait:
    z, column = profile.z_scores[cluster], profile.column
    short = (_("high {column}") if z > 0 else _("low {column}")).format(column=_without_unit(column.name))
    decimals = int(np.clip(1 - np.floor(np.log10(profile.spread)), 0, 15))
    mean, overall = (
        column.shown(round(value))
        if column.kind is Kind.DATE
        else number(round(value, decimals) + 0.0, "#,##0." + "0" * decimals if decimals else "#,##0")
        for value in (profile.means[cluster], profile.overall)
    )
    return _Trait(
        abs(z), short, _("{trait} ({value} against {overall} overall)").format(trait=short, value=mean, overall=overall)
    )


def _without_unit(heading: str) -> str:
    return _UNIT.sub("", heading.replace("_", " "))


def _category_trait(profile: CategoryProfile, cluster: int) -> _Trait:
    level = int(profile.z_scores[:, cluster].argmax())
    short = f"{profile.column.name.replace('_', ' ')}: {profile.levels[level]}"
    share, overall = number(profile.shares[level, cluster], "0%"), number(profile.overall[level], "0%")
    long = _("{trait} ({value} against {overall} overall)").format(trait=short, value=share, overall=overall)
    return _Trait(profile.z_scores[level, cluster], short, long)
