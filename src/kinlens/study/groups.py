"""The rows of Table II: responses split by one or two factors, with resampled intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from kinlens.arrays import Floats, Ints
from kinlens.scores.intervals import resample_groups
from kinlens.study import measures

Split = tuple[str, ...]
Interval = tuple[float, float]

RESAMPLES = 2000
# Resampling fewer people than this says next to nothing about how people differ.
FEWEST_PARTICIPANTS = 10


@dataclass(frozen=True)
class Group:
    """`factor` and `level` join two names with "+". What is undefined is None."""

    factor: str
    level: str
    n: int
    participants: int
    kin_share: float
    hit_rate: float | None
    false_alarm_rate: float | None
    d_prime: float | None
    criterion: float | None
    kin_entropy: float
    non_kin_entropy: float
    total_entropy: float
    accuracy: float
    d_prime_interval: Interval | None
    total_entropy_interval: Interval | None
    accuracy_interval: Interval | None


@dataclass(frozen=True)
class Tally:
    """One group's confusion matrix, and the same for each resample of the participants."""

    split: Split
    levels: tuple[str, ...]
    participants: int
    counts: Floats
    resampled: Floats

    @property
    def factor(self) -> str:
        return "+".join(self.split) or "all"

    @property
    def level(self) -> str:
        return "+".join(self.levels) or "all"

    def summary(self) -> Group:
        hit_rate, false_alarm_rate = measures.yes_rates(self.counts)
        kin_entropy, non_kin_entropy = measures.entropies(self.counts).tolist()
        return Group(
            factor=self.factor,
            level=self.level,
            n=int(self.counts.sum()),
            participants=self.participants,
            kin_share=float(self.counts[0].sum() / self.counts.sum()),
            hit_rate=defined(hit_rate),
            false_alarm_rate=defined(false_alarm_rate),
            d_prime=defined(measures.d_prime(self.counts)),
            criterion=defined(measures.criterion(self.counts)),
            kin_entropy=kin_entropy,
            non_kin_entropy=non_kin_entropy,
            total_entropy=kin_entropy + non_kin_entropy,
            accuracy=float(measures.accuracy(self.counts)),
            d_prime_interval=middle_95(measures.d_prime(self.resampled)),
            total_entropy_interval=middle_95(measures.total_entropy(self.resampled)),
            accuracy_interval=middle_95(measures.accuracy(self.resampled)),
        )


def defined(value: Floats | float) -> float | None:
    return float(value) if np.isfinite(value) else None


def middle_95(draws: Floats) -> Interval | None:
    if np.isnan(draws).all():
        return None
    low, high = np.nanquantile(draws, [0.025, 0.975]).tolist()
    return low, high


def _rows_by_level(responses: pd.DataFrame, split: Split) -> list[tuple[tuple[str, ...], Ints]]:
    rows = np.arange(len(responses))
    if not split:
        return [((), rows)]
    grouped = responses[[*split]].assign(row=rows).groupby([*split], observed=True)
    return [(levels, group["row"].to_numpy()) for levels, group in grouped]


def tally(responses: pd.DataFrame, splits: Sequence[Split], seed: int) -> list[Tally]:
    """Count every split on the same resamples, so that differences between groups are paired.

    Factor columns are categorical. A response with no value for a factor is left out of its splits.
    """
    who, names = pd.factorize(responses["participant"], sort=True)
    outcome = 2 * ~responses["is_kin"].to_numpy() + ~responses["said_kin"].to_numpy()
    groups: list[tuple[Split, tuple[str, ...], int]] = []
    blocks = []
    for split in splits:
        for levels, rows in _rows_by_level(responses, split):
            groups.append((split, levels, len(np.unique(who[rows]))))
            cells = (np.ones(len(rows)), (outcome[rows], who[rows]))
            blocks.append(sparse.csr_array(cells, shape=(4, len(names))))
    by_participant = sparse.vstack(blocks, format="csr")
    counts = by_participant.sum(axis=1).reshape(-1, 2, 2)
    resampled = np.array(
        [
            by_participant @ np.bincount(drawn, minlength=len(names))
            for drawn in resample_groups(np.arange(len(names)), RESAMPLES, seed)
        ]
    ).reshape(RESAMPLES, -1, 2, 2)
    resampled[:, [size < FEWEST_PARTICIPANTS for _, _, size in groups]] = np.nan
    return [Tally(*group, counts[index], resampled[:, index]) for index, group in enumerate(groups)]
