"""Protocols, figures, reports, and an audit of what a data set gives away."""

from kinlens.evaluation.figures import accuracy_gain
from kinlens.evaluation.protocols import Protocol, make_protocol
from kinlens.evaluation.results import Evaluation
from kinlens.evaluation.systems import (
    evaluate_model,
    evaluate_scores,
    evaluate_table,
    evaluate_vectors,
)

__all__ = [
    "Evaluation",
    "Protocol",
    "accuracy_gain",
    "evaluate_model",
    "evaluate_scores",
    "evaluate_table",
    "evaluate_vectors",
    "make_protocol",
]
