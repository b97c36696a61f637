"""A support vector machine on the face score and the set of kin scores."""

from typing import Literal, Self

from sklearn.svm import LinearSVC

from kinlens.arrays import Bools, Floats
from kinlens.boosting.curves import Evidence, Stored
from kinlens.boosting.features import LinearRule
from kinlens.boosting.rows import KIN_TRUST

PENALTY = 0.015  # small, as the kernel features can chase the few hardest impostors


class MarginRule(Stored):
    """The machine's margin, turned into a log-likelihood ratio."""

    method: Literal["svm"] = "svm"
    margin: LinearRule
    evidence: Evidence

    @classmethod
    def fit(cls, rows: Floats, genuine: Bools, *, penalty: float = PENALTY) -> Self:
        machine = LinearSVC(C=penalty, dual=False, intercept_scaling=10)
        margin = LinearRule.fit(rows, genuine, machine)
        face, *kin = margin.coefficients
        margin = margin.model_copy(update={"coefficients": [face / KIN_TRUST, *kin]})
        margins = margin(rows)
        return cls(margin=margin, evidence=Evidence.fit(margins[genuine], margins[~genuine]))

    @property
    def face(self) -> Evidence:
        return self.margin.features.face

    def __call__(self, rows: Floats) -> Floats:
        return self.evidence(self.margin(rows))
