"""Fitting a calibration curve to labelled scores."""

import numpy as np
from scipy.optimize import minimize

from kinlens.arrays import Bools, Floats
from kinlens.scores.calibration import LARGEST_LOG10_LR, TERMS, Conditions, Curve
from kinlens.scores.rates import cllr, roc

RIDGE = 2e-3  # a condition that the data hardly show changes little
LEAST_SHRINKAGE = 0.15  # the flaws go together, so a fit may put all the blame on one
WELL_POOLED = 0.5


def fit_curve(
    scores: Floats,
    kin: Bools,
    weights: Floats,
    conditions: Conditions,
    independent: int,
    like: Curve | None = None,
) -> Curve:
    """The curve with the least Cllr, bounded by what `independent` cases can show.

    Under each condition, kin and non-kin must weigh the same, or the curve learns a prior.
    Flaws, and conditions that do not occur, keep the effect that they have in `like`.
    """
    count, mean, spread = len(TERMS), scores.mean(), scores.std() + 1e-9
    start = np.r_[np.zeros(2 * count), [LEAST_SHRINKAGE] * 3]
    if like:
        start = np.r_[like.log_slope, like.centre, like.shrinkage]
    start[0], start[count] = np.log(0.3 / spread), mean
    step = np.r_[np.ones(count), np.full(count, spread), np.ones(3)]
    penalised = np.ones(len(start))
    ground = TERMS.index("common ground")  # rare, but it must not be shrunk away
    penalised[[0, ground, count, count + ground]] = 0.01

    def curve_at(change: Floats) -> Curve:
        log_slope, centre, shrinkage = np.split(start + step * change, [count, 2 * count])
        return Curve(
            log_slope=log_slope.tolist(),
            centre=centre.tolist(),
            shrinkage=shrinkage.tolist(),
        )

    def ratios(curve: Curve) -> Floats:
        return curve.trust(conditions) * curve.unbounded(scores, conditions)

    def cost(change: Floats) -> float:
        return cllr(ratios(curve_at(change)), kin, weights) + RIDGE * float(penalised @ change**2)

    limits = [(-8, 8)] * (2 * count) + [(0, 0 if like else 8)] * 3
    for term in ("both blurred", "common ground"):  # these only weaken the case for kinship
        limits[TERMS.index(term)], limits[count + TERMS.index(term)] = (-8, 0), (0, 8)
    curve = curve_at(minimize(cost, np.zeros(len(start)), method="L-BFGS-B", bounds=limits).x)
    fitted, pooling = ratios(curve), np.broadcast_to(conditions.pooling, scores.shape)
    single, pooled = pooling == 0, pooling >= WELL_POOLED
    groups = (single, pooled if 0 < kin[pooled].sum() < pooled.sum() else single)
    highest = [supported_bound(fitted[g], kin[g], weights[g], independent) for g in groups]
    lowest = [supported_bound(-fitted[g], ~kin[g], weights[g], independent) for g in groups]
    return curve.model_copy(update={"lowest": tuple(lowest), "highest": tuple(highest)})


def supported_bound(scores: Floats, labels: Bools, weights: Floats, independent: int) -> float:
    """The largest log10 ratio that any upper tail shows, had one more negative fallen in it.

    So no ratio exceeds the number of independent cases, however well they separate.
    """
    curve = roc(scores, labels, weights)
    ratio = (curve.true_accepts / (curve.false_accepts + 1 / independent)).max()
    return float(np.clip(np.log10(ratio), 0, LARGEST_LOG10_LR))
