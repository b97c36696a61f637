"""Curves of one score: onto a common scale, and from there to a log-likelihood ratio."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri
from sklearn.mixture import GaussianMixture

from kinlens.arrays import Floats

QUANTILE_STEP = 0.25  # in standard deviations
GAP = 4
KNOTS = 256
MOST_COMPONENTS = 3
MIXTURE_SAMPLE = 2000
# Keeps a component from collapsing onto one value of a matcher that gives whole numbers.
LEAST_VARIANCE = 0.05
LEAST_SLOPE = 0.05
TRUSTED_BEYOND = 10


class Stored(BaseModel):
    """Fitted numbers, which are saved as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Curve(Stored):
    """Straight lines between knots. Past each end it moves by less than `tail` more."""

    x: list[float] = Field(min_length=1)
    y: list[float]
    tail: float = 0

    @model_validator(mode="after")
    def _check_knots(self) -> Self:
        if len(self.x) != len(self.y) or self.x != sorted(self.x):
            raise ValueError("a curve needs one y for each x, and x in order")
        return self

    def __call__(self, scores: Floats) -> Floats:
        values = np.interp(scores, self.x, self.y)
        low, high = self.x[0], self.x[-1]
        outside = (scores < low) | (scores > high)
        half_excess = scores[outside] / 2 - scores[outside].clip(low, high) / 2
        values[outside] += self.tail * np.arctan2(half_excess, high / 2 - low / 2) / (np.pi / 2)
        return values


def fit_scale(genuine: Floats, impostor: Floats) -> Curve:
    """Map scores to a scale on which genuine is higher and each class has a spread of about 1.

    It rests on ranks alone, so a similarity, a distance and their logarithms all map alike. Each
    step between knots is measured in normal quantiles of the class that has more data there.
    """
    classes = np.sort(genuine), np.sort(impostor)
    levels = ndtr(np.arange(-5, 5 + QUANTILE_STEP, QUANTILE_STEP))
    picks = [scores[np.rint(levels * (len(scores) - 1)).astype(int)] for scores in classes]
    knots = np.unique(np.concatenate(picks))
    below = np.array([_share_below(scores, knots) for scores in classes])
    middle = (below[:, 1:] + below[:, :-1]) / 2
    support = np.minimum(middle, 1 - middle) * [[len(scores)] for scores in classes]
    steps = np.average(np.diff(ndtri(below)), weights=support, axis=0)
    # Between classes that do not overlap there are no ranks to measure by.
    steps[
        (knots[:-1] >= min(genuine.max(), impostor.max()))
        & (knots[1:] <= max(genuine.min(), impostor.min()))
    ] += GAP
    direction = 1 if _share_below(classes[1], classes[0]).mean() >= 0.5 else -1
    rising = np.r_[0, np.cumsum(steps)]
    centre = np.mean([np.interp(0.5, shares, rising) for shares in below])
    return Curve(x=knots.tolist(), y=(direction * (rising - centre)).tolist(), tail=direction)


def fit_ratio(genuine: Floats, impostor: Floats, *, rising: bool) -> Curve:
    """The log of the ratio of two Gaussian mixtures, for scores on the common scale.

    A `rising` curve keeps the order of the scores. Any other is flat where the data run out.
    """
    grid = np.unique(np.linspace(*_span(genuine, impostor, 0 if rising else TRUSTED_BEYOND), KNOTS))
    above, below = _log_density(genuine, grid), _log_density(impostor, grid)
    ratio = above - below
    # N impostors cannot vouch for a ratio much over N, so past that it grows only slowly.
    vouched = ratio.clip(-np.log(len(genuine)), np.log(len(impostor)))
    ratio = vouched + np.arcsinh(ratio - vouched)
    if not rising:
        return Curve(x=grid.tolist(), y=ratio.tolist())
    density = np.exp(np.logaddexp(above, below)) + 1e-12
    tilt = LEAST_SLOPE * grid
    ratio = isotonic_regression(ratio - tilt, weights=density).x + tilt
    return Curve(x=grid.tolist(), y=ratio.tolist(), tail=1)


class Evidence(Stored):
    """From a raw score to its natural log-likelihood ratio."""

    scale: Curve
    ratio: Curve

    @classmethod
    def fit(cls, genuine: Floats, impostor: Floats, *, rising: bool = True) -> Self:
        scale = fit_scale(genuine, impostor)
        return cls(scale=scale, ratio=fit_ratio(scale(genuine), scale(impostor), rising=rising))

    def __call__(self, scores: Floats) -> Floats:
        return self.ratio(self.scale(scores))


def _share_below(ordered: Floats, values: Floats) -> Floats:
    """Mid-ranks, as shares that are never 0 or 1."""
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return (ranks + 1) / (2 * len(ordered) + 2)


def _span(genuine: Floats, impostor: Floats, beyond: int) -> tuple[float, float]:
    """The range of the scores, without the `beyond` most extreme at each end."""
    scores = np.sort(np.concatenate([genuine, impostor]))
    beyond = min(beyond, len(scores) // 4)
    return float(scores[beyond]), float(scores[-1 - beyond])


def _log_density(scores: Floats, grid: Floats) -> Floats:
    """A mixture with the number of components that BIC prefers, evaluated on the grid."""
    count = min(max(len(scores), 2), MIXTURE_SAMPLE)
    sample = np.quantile(scores, (np.arange(count) + 0.5) / count, method="hazen")[:, None]
    mixtures = (
        GaussianMixture(size, covariance_type="diag", reg_covar=LEAST_VARIANCE, random_state=0)
        for size in range(1, min(MOST_COMPONENTS, len(np.unique(sample.round(3)))) + 1)
    )
    best = min((each.fit(sample) for each in mixtures), key=lambda each: each.bic(sample))
    return best.score_samples(grid[:, None])
