"""Kin evidence between the people of an album, in bulk."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from kinlens.album.crowd import crowd_level, sample
from kinlens.album.pools import Pools
from kinlens.album.store import Database
from kinlens.arrays import Floats, Ints, batches

if TYPE_CHECKING:
    from kinlens.models import Model
    from kinlens.scores.calibration import Conditions

CLOSE_RELATIVES = 5  # how many a person is taken to have in an album
NEARLY_SAME = 0.8  # past this, two groups are more often one person than two relatives
LEAST_SEPARATION = 0.05
TYPICAL_STRANGER = 0.4  # among the known non-kin, of whom the in-laws score higher
PEOPLE_AT_ONCE = 128


@dataclass(frozen=True)
class Weights:
    """Pairs' log10 likelihood ratios. `uncut` goes past the calibration's bounds, so it can rank.

    `separation` is how many standard deviations a close relative's score lies above a stranger's,
    for so many photos of such quality.
    """

    log10_lr: Floats
    uncut: Floats
    separation: Floats


def weigh(
    model: "Model", a: Pools, b: Pools, together: Ints | int = 0, everyone: Pools | None = None
) -> Weights:
    """Each of `a` against each of `b`. `together` counts the photos that show both.

    What the two have in common with `everyone` in the album is no evidence, and is taken off. That
    stands in for the calibration's common ground, which in a mixed album would bury real families.
    """
    curve, scores = model.calibration.pair, model.compare(a.kin, b.kin)
    apart, trust, separation = _conditions(model, a, b)
    shared = replace(apart, shared=(together / np.sqrt(np.outer(a.photos, b.photos))).clip(max=1))
    at_zero = trust * curve.unbounded(0, shared)
    slope = trust * curve.unbounded(1, shared) - at_zero
    if everyone is not None:
        common = (excess(model, a, everyone)[:, None] + excess(model, b, everyone)) / 2
        scores = scores - common * separation / np.log(10) / slope
    return Weights(curve.log10_lr(scores, shared), at_zero + slope * scores, separation)


def excess(model: "Model", people: Pools, everyone: Pools) -> Floats:
    """How far above expectation the album's strangers score with each, in standard deviations."""
    crowd, found = everyone[sample(len(everyone))], np.zeros(len(people))
    for rows in batches(np.arange(len(people)), PEOPLE_AT_ONCE):
        apart, trust, separation = _conditions(model, people[rows], crowd)
        scores = model.compare(people.kin[rows], crowd.kin)
        uncut = trust * model.calibration.pair.unbounded(scores, apart)
        if top := crowd_level(standard_score(uncut, separation)):
            found[rows] = top[0] - NormalDist().inv_cdf(top[1])
    return found.clip(min=0)


def _conditions(model: "Model", a: Pools, b: Pools) -> tuple["Conditions", Floats, Floats]:
    """The conditions of pairs that share no photo, their trust, and their separation."""
    from kinlens.scores.calibration import Conditions

    apart = Conditions(a.photos[:, None], b.photos[None], a.flaws[:, None], b.flaws[None])
    curve = model.calibration.pair
    trust = curve.trust(apart)
    # With normal scores ln LR = d z - d^2 / 2, so a typical stranger (z = 0) gives d away.
    typical = np.quantile(model.calibration.non_kin_scores, TYPICAL_STRANGER)
    stranger = trust * curve.unbounded(typical, apart)
    return apart, trust, np.sqrt(np.maximum(-2 * np.log(10) * stranger, LEAST_SEPARATION**2))


def standard_score(log10_lr: Floats, separation: Floats) -> Floats:
    """The z at which a pair with this separation gives this ratio."""
    return np.log(10) * log10_lr / separation + separation / 2


def sameness(model: "Model", a: Pools, b: Pools, together: Ints) -> Floats:
    """Over 1 where two are one person, and over `NEARLY_SAME` where they may be.

    It is their mean identity cosine over the model's threshold, or 0 if a photo shows both.
    """
    rule = model.calibration.same_person
    return a.identity @ b.identity.T * (together == 0) / (rule.threshold if rule else np.inf)


def companions(db: Database, person: int) -> Counter[int]:
    """For everyone who appears with this person, the number of photos that show both."""
    rows = db.execute(
        "SELECT person, count(DISTINCT photo) FROM faces WHERE person != ?1 "
        "AND photo IN (SELECT photo FROM faces WHERE person = ?1) GROUP BY +person",
        (person,),
    )
    return Counter(dict(rows))
