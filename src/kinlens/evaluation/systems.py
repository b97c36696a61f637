"""Evaluate a model, vectors that are already computed, or another system's scores."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from kinlens.arrays import Floats, unit
from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.lfw import SAME
from kinlens.evaluation.pair_tables import labelled_scores, scores_for
from kinlens.evaluation.protocols import Protocol, ProtocolName, make_protocol
from kinlens.evaluation.results import Evaluation, summarise
from kinlens.evaluation.scoring import Scored, refitted, thresholded
from kinlens.evaluation.thumbnails import colour_baseline
from kinlens.scores.intervals import RESAMPLES

if TYPE_CHECKING:
    from kinlens.models.model import Model

Refit = Literal["nn", "svm"]
Compare = Callable[[Floats, Floats], Floats]

CLASSIFIERS = {"nn": "the paper's neural network", "svm": "an RBF SVM"}


def cosine(a: Floats, b: Floats) -> Floats:
    return (unit(a) * unit(b)).sum(axis=1)


def evaluate_vectors(
    protocol: Protocol,
    vectors: Floats,
    *,
    compare: Compare = cosine,
    refit: Refit | None = None,
    name: str = "vectors",
    resamples: int = RESAMPLES,
) -> Evaluation:
    """Evaluate one vector for each picture of the protocol's data set. No file is read.

    Pairs are scored by `compare`, row against row, or by a classifier fitted inside each fold.
    """
    return summarise(_score(name, protocol, vectors, compare, refit), None, resamples)


def evaluate_model(
    dataset: KinDataset,
    model: "Model",
    *,
    protocol: ProtocolName | None = None,
    refit: Refit | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Evaluation:
    """Evaluate a model from the image files, on the families that it has not been trained on."""
    from kinlens.datasets.cache import dataset_faces, dataset_vectors
    from kinlens.scores.calibration import Conditions

    chosen = make_protocol(dataset, protocol, leave_out=model.card.families, seed=seed)
    colour = colour_baseline(dataset, chosen)  # first, as it fails fast on too few families
    faces = dataset_faces(dataset.paths, model.finder)
    vectors = dataset_vectors(model, dataset.paths)
    a, b = chosen.pairs.a, chosen.pairs.b
    same_person = (chosen.pairs.relation == SAME).all()
    if same_person and vectors.identity is not None:
        scored = _score(model.name, chosen, vectors.identity, cosine, refit)
    else:
        scored = _score(model.name, chosen, vectors.kin, model.compare_pairs, refit)
    if not (refit or same_person):
        flaws = faces.flaws
        ground = model.calibration.backgrounds.common_ground(vectors.kin[a], vectors.kin[b])
        conditions = Conditions(flaws_a=flaws[a], flaws_b=flaws[b], common_ground=ground)
        scored = replace(scored, log10_lr=model.calibration.log10_lr(scored.scores, conditions))
    result = summarise(scored, colour, resamples)
    if missed := np.count_nonzero(~faces.found[np.union1d(a, b)]):
        result.notes.append(f"No face was found in {missed:,} images; their pairs still count.")
    if same_person:
        result.notes.append('These pairs test identity: "kin" stands for the same person.')
    return result


def evaluate_scores(
    dataset: KinDataset, table: Path, *, protocol: ProtocolName | None = None, seed: int = 0
) -> Evaluation:
    """Evaluate another system from a table of its scores on a data set's pairs."""
    chosen = make_protocol(dataset, protocol, seed=seed)
    return summarise(scores_for(table, dataset, chosen), colour_baseline(dataset, chosen))


def evaluate_table(table: Path, *, seed: int = 0) -> Evaluation:
    """Evaluate a table that holds both scores and labels."""
    result = summarise(labelled_scores(table, seed))
    result.notes.append("No colour baseline: for one, name the data set and use --scores.")
    return result


def _score(
    name: str, protocol: Protocol, vectors: Floats, compare: Compare, refit: Refit | None
) -> Scored:
    if refit is None:
        scores = compare(vectors[protocol.pairs.a], vectors[protocol.pairs.b])
        return thresholded(name, protocol, np.asarray(scores, dtype=float))
    from kinlens.learning.classifiers import make_classifier

    return refitted(name, protocol, vectors, lambda: make_classifier(refit), CLASSIFIERS[refit])
