"""An evaluation: the figures overall, across photographs, and by group."""

from dataclasses import dataclass, field, fields, replace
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
    """All the figures of a system. The baseline's groups get no intervals, which saves time."""
    baseline = _summarise(colour, resamples, 0) if colour else None
    return replace(_summarise(scored, resamples, resamples // 2), colour_baseline=baseline)


def _summarise(scored: Scored, resamples: int, group_resamples: int) -> Evaluation:
    def break_down(among: Bools) -> Breakdown:
        return Breakdown(
            **vars(measure(scored, among, resamples)),
            by_relation=measure_by(scored, protocol.pairs.relation, among, group_resamples),
            by_sex=measure_by(scored, protocol.sexes, among, group_resamples),
        )

    protocol = scored.protocol
    cross_photo, notes = None, []
    if protocol.left_out:
        notes.append(f"Left out {len(protocol.left_out):,} families that the model was trained on.")
    if protocol.shared is None:
        notes.append("No cross-photo figures: which faces share a photograph is not recorded.")
    elif has_both_classes(scored, ~protocol.shared):
        cross_photo = break_down(~protocol.shared)
    else:
        notes.append("No cross-photo figures: every kin pair is cut from one photograph.")
    overall = break_down(np.ones(len(protocol.pairs), dtype=bool))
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
        colour_baseline=None,
        notes=notes,
        scored=scored,
    )
