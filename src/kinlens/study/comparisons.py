"""Tests of the difference between two groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import ndtr, stdtr
from statsmodels.stats.multitest import multipletests

from kinlens.study import measures
from kinlens.study.groups import Interval, Tally, defined, middle_95

_MEASURES = {
    "d_prime": (measures.d_prime, measures.d_prime_z),
    "accuracy": (measures.accuracy, measures.accuracy_z),
}


@dataclass(frozen=True)
class Comparison:
    """`measure` at level `a`, less the same at level `b`. Every p is two-sided.

    `z` and `p` are the paper's z-test, which takes all responses to be independent.
    `p_resampled` takes its standard error from the resampled participants instead, and
    `p_holm` corrects that for the other comparisons of this factor and measure.
    """

    factor: str
    measure: str
    a: str
    b: str
    difference: float
    interval: Interval | None
    z: float | None
    p: float | None
    p_resampled: float | None
    p_holm: float | None = None


def compare(tallies: Sequence[Tally]) -> Iterator[Comparison]:
    """Compare the groups of each split that differ in just one factor."""
    for split in dict.fromkeys(tally.split for tally in tallies):
        neighbours = [
            (first, second)
            for first, second in combinations([t for t in tallies if t.split == split], 2)
            if sum(a != b for a, b in zip(first.levels, second.levels, strict=True)) == 1
        ]
        for measure in _MEASURES:
            tests = [_test(measure, first, second) for first, second in neighbours]
            yield from _with_holm([test for test in tests if np.isfinite(test.difference)])


def _test(name: str, first: Tally, second: Tally) -> Comparison:
    measure, z_test = _MEASURES[name]
    difference = float(measure(first.counts) - measure(second.counts))
    z = z_test(first.counts, second.counts)
    draws = measure(first.resampled) - measure(second.resampled)
    interval = middle_95(draws)
    p_resampled = None
    if interval and interval[0] < interval[1]:
        freedom = min(first.participants, second.participants) - 1
        p_resampled = float(2 * stdtr(freedom, -abs(difference) / np.nanstd(draws)))
    return Comparison(
        factor=first.factor,
        measure=name,
        a=first.level,
        b=second.level,
        difference=difference,
        interval=interval,
        z=defined(z),
        p=defined(2 * ndtr(-abs(z))),
        p_resampled=p_resampled,
    )


def _with_holm(tests: list[Comparison]) -> list[Comparison]:
    tested = [test.p_resampled for test in tests if test.p_resampled is not None]
    corrected = iter(multipletests(tested, method="holm")[1].tolist() if tested else [])
    return [
        test if test.p_resampled is None else replace(test, p_holm=next(corrected))
        for test in tests
    ]
