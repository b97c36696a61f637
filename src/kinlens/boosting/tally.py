"""Accept rates of one system on one set of trials, with families drawn again for intervals."""

import numpy as np

from kinlens.arrays import Floats, Ints
from kinlens.boosting.protocol import Role
from kinlens.boosting.results import RATES

# Who is counted at each threshold. The order is that of the results' last axis.
GROUPS = {
    "genuine": (Role.GENUINE,),
    "relatives": (Role.ENROLLED_RELATIVE, Role.OTHER_RELATIVE),
    "enrolled_relatives": (Role.ENROLLED_RELATIVE,),
    "other_relatives": (Role.OTHER_RELATIVE,),
    "other_family": (Role.OTHER_FAMILY,),
}
# No draw moves the loosest threshold below this share of the strangers, so only they are ranked.
RANKED_SHARE = 10 * max(RATES)


def accept_rates(scores: Floats, roles: Ints, families: Ints, copies: Ints) -> Floats:
    """The share of each group accepted where `RATES` of strangers are: [draws, rates, groups].

    `families` gives each trial's two families, and `copies` [draws, families] how often a draw
    holds each. A trial between two families counts once for each pairing of their copies, as
    in `scores.intervals`, but is weighted and not repeated: there are far too many to sort anew.
    """
    strangers = np.flatnonzero(roles == Role.STRANGER)
    between = np.zeros((copies.shape[1],) * 2)
    np.add.at(between, tuple(families[strangers].T), 1)
    ranked = strangers[np.argsort(-scores[strangers])[: int(RANKED_SHARE * len(strangers)) + 1000]]
    first, second = families[ranked].T
    thresholds = np.empty((len(copies), len(RATES)))
    for row, draw in zip(thresholds, copies, strict=True):
        allowed = np.multiply(RATES, draw @ between @ draw * (1 + 1e-9))
        refused = np.searchsorted(np.cumsum(draw[first] * draw[second]), allowed, "right")
        row[:] = scores[ranked[refused]] if refused[-1] < len(ranked) else np.nan

    rates = np.full((len(copies), len(RATES), len(GROUPS)), np.nan)
    for column, group in enumerate(GROUPS.values()):
        members = np.flatnonzero(np.isin(roles, group))
        weights = copies[:, families[members, 0]]
        accepted = np.einsum("dm,drm->dr", weights, scores[members] > thresholds[..., None])
        total = weights.sum(axis=1, keepdims=True)
        np.divide(accepted, total, rates[..., column], where=(total > 0) & ~np.isnan(thresholds))
    return rates
