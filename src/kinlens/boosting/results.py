"""What an evaluation reports. Rates are fractions."""

from dataclasses import dataclass
from math import ceil

RATES = (1e-4, 1e-3, 1e-2)
# With fewer false accepts than this, a threshold is set by chance.
FEWEST_FALSE_ACCEPTS = 10


def impostors_needed(false_accepts: float) -> int:
    """How many impostor trials it takes to support a false-accept rate.

    >>> impostors_needed(1e-4)
    100000
    """
    return ceil(FEWEST_FALSE_ACCEPTS / false_accepts)


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. NaN where there is no trial to count."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class OperatingPoint:
    """Who is accepted at the threshold that `false_accepts` of strangers pass.

    `accepted` has the keys of `tally.GROUPS`; its "genuine" is the true-accept rate. `change` is
    the paired difference from the face matcher alone.
    """

    false_accepts: float
    supported: bool
    accepted: dict[str, Estimate]
    change: dict[str, Estimate]


@dataclass(frozen=True)
class System:
    """A matcher with one `fusion`: alone, plr or svm, or plr-plain or svm-plain with no guard.

    `curve` holds the true accepts at each of the evaluation's `curve_false_accepts`.
    """

    matcher: str
    fusion: str
    points: list[OperatingPoint]
    curve: list[float]


@dataclass(frozen=True)
class Evaluation:
    """Means over the splits. `trials` counts one split's test trials, by `Role` in lower case."""

    dataset: str
    model: str
    raw_kin: bool
    families: int
    people: int
    splits: int
    trials: dict[str, int]
    curve_false_accepts: list[float]
    systems: list[System]
