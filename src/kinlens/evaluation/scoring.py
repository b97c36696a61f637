"""A system's answers on a protocol's pairs. Whatever is fitted is fitted outside the test fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kinlens.arrays import Floats
from kinlens.evaluation.protocols import Protocol
from kinlens.progress import track
from kinlens.scores.rates import best_threshold

HELD_OUT = "on the other folds, without any family of the test fold"


@dataclass(frozen=True)
class Scored:
    """For each pair a score, the threshold that it must pass, and any likelihood ratio."""

    system: str
    protocol: Protocol
    scores: Floats
    thresholds: Floats
    fitted: str
    log10_lr: Floats | None = None


def thresholded(
    system: str, protocol: Protocol, scores: Floats, log10_lr: Floats | None = None
) -> Scored:
    """Scores as they are, with each fold's threshold set on the others."""
    thresholds = np.zeros(len(scores))
    for train, test in protocol.splits():
        thresholds[test] = best_threshold(scores[train], protocol.pairs.kin[train])
    return Scored(system, protocol, scores, thresholds, f"only the threshold, {HELD_OUT}", log10_lr)


def refitted(
    system: str, protocol: Protocol, vectors: Floats, classifier: Callable[[], Any], name: str
) -> Scored:
    """Fit a new classifier for each fold, on the two pictures' vectors side by side."""
    pairs, random = protocol.pairs, np.random.default_rng(0)
    features = np.hstack([vectors[pairs.a], vectors[pairs.b]])
    scores = np.zeros(len(pairs))
    for train, test in track(list(protocol.splits()), f"Fitting {name}"):
        # With the classes equal in size, the classifier's own boundary is the right threshold.
        classes = [random.permutation(np.flatnonzero(train & k)) for k in (pairs.kin, ~pairs.kin)]
        rows = np.sort(np.concatenate([members[: min(map(len, classes))] for members in classes]))
        fitted = classifier().fit(features[rows], pairs.kin[rows])
        scores[test] = fitted.decision_function(features[test])
    return Scored(system, protocol, scores, np.zeros(len(pairs)), f"{name}, {HELD_OUT}")
