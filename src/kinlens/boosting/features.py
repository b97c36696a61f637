"""A row as a vector of one length, for any number of kin scores in any order."""

from typing import Any, Self

import numpy as np
from pydantic import Field

from kinlens.arrays import Bools, Floats
from kinlens.boosting.curves import Curve, Evidence, Stored, fit_scale
from kinlens.boosting.rows import (
    GENUINE_SHARE,
    discount,
    kin_correlation,
    kin_scores,
    map_kin,
    telling_sample,
)

# On the common scale, where each class has a spread of about 1.
KERNEL_CENTRES = (-2.0, 0.0, 2.0)
KERNEL_WIDTH = 1.5
FEATURES = 4 + 3 * (1 + len(KERNEL_CENTRES))
THINNED_SHARE = 0.25
FACE_FREEDOM = 5
LEAST_FACE_WEIGHT = 1e-3


class Features(Stored):
    """The face's log-likelihood ratio, then the count, spread, mean, top and bottom of the kin.

    The last three also pass through Gaussian kernels, so that a rule can bend: a kin score that
    is too good suggests the relative in that very picture. The face stays linear, and so in order.
    """

    face: Evidence
    kin: Curve
    correlation: float = Field(ge=0, le=1)
    most_kin: int = Field(ge=1)

    @classmethod
    def fit(cls, rows: Floats, genuine: Bools) -> Self:
        classes = rows[genuine], rows[~genuine]
        kin = fit_scale(*map(kin_scores, classes))
        return cls(
            face=Evidence.fit(*(each[:, 0] for each in classes)),
            kin=kin,
            correlation=kin_correlation(kin, *classes),
            most_kin=int((~np.isnan(rows[:, 1:])).sum(axis=1).max()),
        )

    def __call__(self, rows: Floats) -> Floats:
        kin, counts = map_kin(self.kin, rows)
        present, some = ~np.isnan(rows[:, 1:]), counts > 0
        # More scores than any row had in the fit sharpen the mean, but add no weight to it.
        seen = np.minimum(counts, self.most_kin)
        worth = seen * discount(seen, self.correlation)
        mean = kin.sum(axis=1) / np.maximum(counts, 1)
        spread = ((kin**2).sum(axis=1) / np.maximum(counts, 1) - mean**2) * seen / self.most_kin
        top = np.where(some, kin.max(axis=1, where=present, initial=-np.inf), 0)
        bottom = np.where(some, kin.min(axis=1, where=present, initial=np.inf), 0)
        columns = [self.face(rows[:, 0]), worth * mean, some, worth, spread, top, bottom]
        for summary, weight in ((mean, worth), (top, some), (bottom, some)):
            columns += [
                weight * np.exp(-(((summary - centre) / KERNEL_WIDTH) ** 2) / 2)
                for centre in KERNEL_CENTRES
            ]
        return np.array(columns).T

    def examples(self, rows: Floats, genuine: Bools) -> tuple[Floats, Bools, Floats]:
        """Vectors, labels and weights to fit on. A genuine row weighs about 1.

        Each row comes once more with kin scores dropped at random, which teaches every count.
        """
        sample, weights = telling_sample(self(rows)[:, :2].sum(axis=1), genuine)
        weights = weights * genuine.sum() / GENUINE_SHARE
        random = np.random.default_rng(0)
        kin = np.sort(rows[sample, 1:], axis=1)
        kin[random.random(kin.shape) < random.random((len(kin), 1))] = np.nan
        return (
            self(np.r_[rows[sample], np.c_[rows[sample, 0], kin]]),
            np.tile(genuine[sample], 2),
            np.r_[(1 - THINNED_SHARE) * weights, THINNED_SHARE * weights],
        )


class LinearRule(Stored):
    """A weighted sum of the features."""

    features: Features
    coefficients: list[float] = Field(min_length=FEATURES, max_length=FEATURES)
    intercept: float

    @classmethod
    def fit(cls, rows: Floats, genuine: Bools, learner: Any) -> Self:
        """`learner` is a linear classifier of scikit-learn."""
        features = Features.fit(rows, genuine)
        vectors, labels, weights = features.examples(rows, genuine)
        # Scaled up, the face escapes the penalty, so what a few rows leave open falls back on it.
        vectors[:, 0] *= FACE_FREEDOM
        learner.fit(vectors, labels, sample_weight=weights)
        face, *kin = learner.coef_[0].tolist()
        coefficients = [max(face * FACE_FREEDOM, LEAST_FACE_WEIGHT), *kin]
        return cls(features=features, coefficients=coefficients, intercept=learner.intercept_[0])

    def __call__(self, rows: Floats) -> Floats:
        return self.features(rows) @ self.coefficients + self.intercept
