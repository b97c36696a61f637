"""The paper's two classifiers of a concatenated pair."""

from typing import Any, Literal

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def make_classifier(kind: Literal["nn", "svm"]) -> Any:
    if kind == "svm":
        return make_pipeline(StandardScaler(), SVC(kernel="rbf", C=10))
    from kinlens.learning.pair_network import PairClassifier

    return PairClassifier()
