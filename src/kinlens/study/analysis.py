"""From a table of responses to Table II, its tests and the ranking of regions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kinlens.faces.regions import REGIONS, Region
from kinlens.study import measures
from kinlens.study.comparisons import Comparison, compare
from kinlens.study.errors import StudyError
from kinlens.study.groups import Group, Split, Tally, tally
from kinlens.study.responses import FACTORS, PEOPLE

TOP = 3
MODEL_SPLITS: tuple[Split, ...] = (("observer",), ("observer", "region"), ("observer", "relation"))


@dataclass(frozen=True)
class RegionRank:
    """`in_top_three` is the share of resamples that put the region there."""

    region: str
    d_prime: float
    in_top_three: float | None


@dataclass(frozen=True)
class Analysis:
    """Models count only in the groups whose factor includes `observer`."""

    overall: Group | None
    groups: list[Group]
    comparisons: list[Comparison]
    region_ranking: list[RegionRank]
    top_regions: list[Region]
    correction: str = measures.CORRECTION


def analyze(responses: pd.DataFrame, by: Sequence[Split] = (), seed: int = 0) -> Analysis:
    """Analyse the table of `read_responses` by each factor, and by each two factors in `by`."""
    for split in by:
        _check(split, responses)
    is_person = responses["observer"] == PEOPLE
    splits: list[Split] = [(factor,) for factor in FACTORS if factor != "observer"]
    splits = list(dict.fromkeys([*splits, *(() if is_person.all() else MODEL_SPLITS), *by]))
    shared = [split for split in splits if "observer" in split]
    tallies = []
    for index, (observer, rows) in enumerate(responses.groupby("observer", observed=True)):
        tallies += tally(rows, [(), *splits] if observer == PEOPLE else shared, seed + index)
    overall = tallies.pop(0).summary() if is_person.any() else None
    tallies.sort(key=lambda group: splits.index(group.split))
    ranking = _rank([group for group in tallies if group.split == ("region",)])
    return Analysis(
        overall=overall,
        groups=[group.summary() for group in tallies],
        comparisons=list(compare(tallies)),
        region_ranking=ranking,
        top_regions=[rank.region for rank in ranking if rank.region in REGIONS][:TOP],
    )


def _check(split: Split, responses: pd.DataFrame) -> None:
    if len(set(split)) != len(split) or len(split) > 2 or not set(split) <= set(FACTORS):
        raise StudyError(f"cannot split by {','.join(split)}: name two of {', '.join(FACTORS)}")
    if responses[[*split]].dropna().empty:
        raise StudyError(f"cannot split by {','.join(split)}: no response has a value for each")


def _rank(regions: list[Tally]) -> list[RegionRank]:
    """By d', which a leaning towards one answer does not move."""
    regions = [region for region in regions if np.isfinite(measures.d_prime(region.counts))]
    draws = np.array([measures.d_prime(region.resampled) for region in regions])
    ranking = [
        RegionRank(
            region.level,
            float(measures.d_prime(region.counts)),
            None
            if np.isnan(draws).all(axis=1).any()
            else float(np.mean(np.isfinite(own) & ((draws > own).sum(axis=0) < TOP))),
        )
        for region, own in zip(regions, draws, strict=True)
    ]
    return sorted(ranking, key=lambda rank: -rank.d_prime)
