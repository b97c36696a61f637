"""From a raw score to a likelihood ratio, given the conditions that it was measured under."""

from dataclasses import dataclass
from typing import Annotated, Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field

from kinlens.arrays import Floats
from kinlens.relations import Kind

LARGEST_LOG10_LR = 3.0
TELLING_LOG10_LR = float(np.log10(3))  # weaker evidence than this is inconclusive
SOFTNESS = 0.2
TERMS = ("constant", "pooling", "shared", "both blurred", "common ground", *get_args(Kind))
PerTerm = Annotated[list[float], Field(min_length=len(TERMS), max_length=len(TERMS))]
Bound = Annotated[float, Field(ge=0, le=LARGEST_LOG10_LR)]
Shrinkage = Annotated[float, Field(ge=0)]


@dataclass(frozen=True)
class Conditions:
    """What bears on a score's weight. Fields broadcast against the scores.

    `flaws_*` has a last axis of 3 (`Face.flaws`, averaged over a side's photos). `shared` is the
    share of photographs that both sides are cut from. `kind` is the claimed relation.
    `common_ground` comes from `Backgrounds`.
    """

    photos_a: ArrayLike = 1
    photos_b: ArrayLike = 1
    flaws_a: ArrayLike = 0
    flaws_b: ArrayLike = 0
    shared: ArrayLike = 0
    kind: Kind | NDArray[Any] | None = None
    common_ground: ArrayLike = 0

    @property
    def pooling(self) -> Floats:
        """0 for one photo each, and toward 1 as averaging removes what differs between photos."""
        return 1 - (np.divide(1, self.photos_a) + np.divide(1, self.photos_b)) / 2

    @property
    def flaws(self) -> Floats:
        return np.add(self.flaws_a, self.flaws_b) + np.zeros(3)

    def terms(self) -> list[Any]:
        """The values of `TERMS`."""
        kinds = (np.asarray(self.kind) == kind for kind in get_args(Kind))
        # Blur makes strangers alike, when both have it.
        blurred = (np.minimum(self.flaws_a, self.flaws_b) + np.zeros(3))[..., 1]
        return [1.0, self.pooling, self.shared, blurred, self.common_ground, *kinds]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Curve(Stored):
    """log10 LR = exp(log_slope . terms - shrinkage . flaws) * (score - centre . terms).

    It is cut off at `-lowest` and `highest`: each for one photo a side, and for very many.
    """

    log_slope: PerTerm
    centre: PerTerm
    shrinkage: tuple[Shrinkage, Shrinkage, Shrinkage]
    lowest: tuple[Bound, Bound] = (LARGEST_LOG10_LR, LARGEST_LOG10_LR)
    highest: tuple[Bound, Bound] = (LARGEST_LOG10_LR, LARGEST_LOG10_LR)

    def unbounded(self, scores: ArrayLike, conditions: Conditions) -> Floats:
        """The ratio before it is shrunk and cut off."""
        terms = conditions.terms()
        log_slope = sum(weight * term for weight, term in zip(self.log_slope, terms, strict=True))
        centre = sum(weight * term for weight, term in zip(self.centre, terms, strict=True))
        return np.exp(log_slope) * (np.asarray(scores) - centre)

    def trust(self, conditions: Conditions) -> Floats:
        """1 for flawless faces, and toward 0 for small, blurred or turned ones."""
        return np.exp(-conditions.flaws @ self.shrinkage)

    def log10_lr(self, scores: ArrayLike, conditions: Conditions) -> Floats:
        low, high = (np.interp(conditions.pooling, (0, 1), b) for b in (self.lowest, self.highest))
        return np.clip(self.trust(conditions) * self.unbounded(scores, conditions), -low, high)


class SamePerson(Stored):
    """A threshold on the identity cosine, and the shares of pairs that pass it."""

    threshold: float
    relatives_passing: float
    same_person_passing: float

    def decide(self, cosine: float) -> bool | None:
        """None where a miss tells nothing, since most photos of one person miss too."""
        if cosine > self.threshold:
            return True
        return False if self.same_person_passing >= 0.5 else None


class Backgrounds(Stored):
    """Broad kinds of face, such as an ancestry, infants or old prints: the centres of clusters.

    Two strangers of one such kind score high. `usual` is the likeness that is nothing special.
    """

    centres: list[list[float]]
    usual: float = 0

    def common_ground(self, a: Floats, b: Floats) -> Floats:
        """For kin vectors, which broadcast, how much more alike than usual their kinds are."""
        # The scores of non-kin rise fast at first, and then level off.
        return np.sqrt(np.maximum(self.likeness(a, b) - self.usual, 0))

    def likeness(self, a: Floats, b: Floats) -> Floats:
        centres = np.array(self.centres)
        sizes = (centres**2).sum(axis=1)
        spread = sizes.mean() + 1e-9

        def membership(kin: Floats) -> Floats:
            closeness = (kin @ centres.T - sizes / 2) / (SOFTNESS * spread)
            weights = np.exp(closeness - closeness.max(axis=-1, keepdims=True))
            return weights / weights.sum(axis=-1, keepdims=True)

        return np.vecdot(membership(a) @ (centres @ centres.T / spread), membership(b))


class Calibration(Stored):
    """`*_scores` are evenly spaced quantiles of raw scores, with one photo a side."""

    pair: Curve
    trio: Curve | None = None
    same_person: SamePerson | None = None
    backgrounds: Backgrounds
    kin_scores: list[float]
    non_kin_scores: list[float]

    def log10_lr(self, scores: ArrayLike, conditions: Conditions | None = None) -> Floats:
        return self.pair.log10_lr(scores, conditions or Conditions())
