"""An evaluation: the figures overall, across photographs, and by group."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from kinlens.arrays import Bools
from kinlens.evaluation.figures import Figures, has_both_classes, measure, measure_by
from kinlens.evaluation.scoring import Scored
from kinlens.scores.intervals import RESAMPLES


@dataclass(frozen=True)
class Breakdown(Figures):
    by_relation: dict[str, Figures]
    by_sex: dict[str, Figures]


@dataclass(frozen=True)
class Evaluation(Breakdown):
    """The figures over all pairs, and `cross_photo` without pairs cut from one photograph.

    `colour_baseline` is the same evaluation of mean colour alone. `scored` has every pair.
    """

    model: str
    dataset: str
    protocol: str
    folds: str
    fitted: str
    families_left_out: int
    cross_photo: Breakdown | None
    colour_baseline: "Evaluation | None"
    notes: list[str]
    scored: Scored = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """Everything but the pairs, for JSON."""
        found = {item.name: getattr(self, item.name) for item in fields(self)}
        del found["scored"]
        return found | {"colour_baseline": self.colour_baseline and self.colour_baseline.as_dict()}


def summarise(
    scored: Scored, colour: Scored | None = None, resamples: int = RESAMPLES
) -> Evaluation:
    protocol = scored.protocol
    cross_photo, notes = None, []
    if protocol.left_out:
        notes.append(f"Left out {len(protocol.left_out):,} families that the model was trained on.")
    if protocol.shared is None:
        notes.append("No cross-photo figures: which faces share a photograph is not recorded.")
    elif has_both_classes(scored, ~protocol.shared):
        cross_photo = _break_down(scored, ~protocol.shared, resamples)
    else:
        notes.append("No cross-photo figures: every kin pair is cut from one photograph.")
    overall = _break_down(scored, np.ones(len(protocol.pairs), dtype=bool), resamples)
    if overall.intervals.get("auc", (0, 1))[1] < 0.5:
        notes.append("Kin score lower than non-kin: are these scores distances?")
    return Evaluation(
        **vars(overall),
        model=scored.system,
        dataset=protocol.dataset,
        protocol=protocol.name,
        folds=protocol.folds,
        fitted=scored.fitted,
        families_left_out=len(protocol.left_out),
        cross_photo=cross_photo,
        colour_baseline=colour and summarise(colour, None, resamples),
        notes=notes,
        scored=scored,
    )


def _break_down(scored: Scored, among: Bools, resamples: int) -> Breakdown:
    return Breakdown(
        **asdict(measure(scored, among, resamples)),
        by_relation=measure_by(scored, scored.protocol.pairs.relation, among, resamples),
        by_sex=measure_by(scored, scored.protocol.sexes, among, resamples),
    )
