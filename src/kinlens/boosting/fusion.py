"""The two estimators, and the folder that a fitted one is saved in."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field, ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from kinlens.arrays import Bools, Floats
from kinlens.boosting.curves import Stored
from kinlens.boosting.features import LinearRule
from kinlens.boosting.guard import (
    FACE_ALONE,
    FEWEST_RELATIVES,
    Guard,
    fit_against_relatives,
    fit_guard,
    held_out_ratios,
)
from kinlens.boosting.plr import ProductRule
from kinlens.boosting.rows import kin_scores
from kinlens.boosting.svm import PENALTY, MarginRule
from kinlens.errors import KinlensError, ModelError
from kinlens.files import write_atomically

FORMAT = 1
FILE_NAME = "booster.json"
FEWEST_ROWS = 10
ROWS_AT_ONCE = 1 << 15

Rule = Annotated[ProductRule | MarginRule, Field(discriminator="method")]


class ScoresError(KinlensError, ValueError):
    """Scores cannot be fused: the wrong shape, or too few of some class."""


class Versioned(BaseModel):
    format: int


class Booster(Stored):
    """All that a fit learns. With no `guard`, it is the plain rule."""

    format: Literal[1] = 1
    parameters: dict[str, bool | float]
    against_strangers: Rule
    against_relatives: LinearRule | None = None
    guard: Guard | None = None

    def ratios(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """What a guard chooses among."""
        strangers = self.against_strangers(rows)
        relatives = self.against_relatives(rows) if self.against_relatives else strangers
        return self.against_strangers.face(rows[:, 0]), strangers, relatives

    def __call__(self, rows: Floats) -> Floats:
        return self.guard(*self.ratios(rows)) if self.guard else self.against_strangers(rows)


class Fusion(ClassifierMixin, BaseEstimator):
    """What both estimators share.

    A row of `X` is a face score, then any number of kin scores, with NaN for a missing one.
    Either kind may be a similarity or a distance, on any scale. `y` is true for a genuine claim.
    """

    classes_: ClassVar[Bools] = np.array([False, True])
    booster_: Booster
    guard: bool

    def _fit_rule(self, rows: Floats, genuine: Bools) -> ProductRule | MarginRule:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike, relative_impostor: ArrayLike | None = None) -> Self:
        """`relative_impostor` marks the impostors who are relatives of the person they claim."""
        rows = _as_rows(X)
        genuine = _as_flags(y, "y", len(rows))
        marks = np.zeros(len(rows)) if relative_impostor is None else relative_impostor
        relative = _as_flags(marks, "relative_impostor", len(rows))
        _check_classes(rows, genuine, relative)
        booster = Booster(
            parameters=self.get_params(),
            against_strangers=self._fit_rule(rows[~relative], genuine[~relative]),
        )
        if self.guard and relative.any():
            guard = FACE_ALONE
            if _count_with_kin(rows[relative]) >= FEWEST_RELATIVES:
                family = genuine | relative
                rule = fit_against_relatives(rows[family], genuine[family])
                booster = booster.model_copy(update={"against_relatives": rule})
                ratios = booster.ratios(rows)
                ratios[2][family] = held_out_ratios(rows[family], genuine[family])
                guard = fit_guard(ratios, genuine, relative)
            booster = booster.model_copy(update={"guard": guard})
        self.booster_ = booster
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The boosted score, always finite. Unguarded, it is a log10 likelihood ratio."""
        check_is_fitted(self)
        rows = _as_rows(X)
        blocks = np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
        return np.concatenate([self.booster_(block) for block in blocks]) / np.log(10)

    def predict(self, X: ArrayLike) -> Bools:
        """Whether the scores favour a genuine claim. A verifier sets a stricter threshold."""
        return self.decision_function(X) > 0

    def save(self, folder: Path | str) -> None:
        check_is_fitted(self)
        write_atomically(Path(folder) / FILE_NAME, self.booster_.model_dump_json())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags


class PLRFusion(Fusion):
    """The product of likelihood ratios, `LR(s) * prod(LR(k_i))`, from four Gaussian mixtures.

    By default the kin term has a learned weight, and correlated kin scores are discounted.
    `literal` is Eq. 16 as printed. With `guard` off, marked relatives are left out of the fit.

    >>> random = np.random.default_rng(0)
    >>> y = np.arange(2000) < 500
    >>> fusion = PLRFusion().fit(random.normal(y[:, None] * [2, 1, 1]), y)
    >>> fusion.predict([[1, 2, 2], [1, -1, np.nan], [3, np.nan, np.nan]])
    array([ True, False,  True])
    """

    def __init__(self, *, literal: bool = False, guard: bool = True) -> None:
        self.literal = literal
        self.guard = guard

    def _fit_rule(self, rows: Floats, genuine: Bools) -> ProductRule:
        return ProductRule.fit(rows, genuine, literal=self.literal)


class SVMFusion(Fusion):
    """A support vector machine, with penalty `C`, on the face score and the kin scores.

    With `guard` off, marked relatives are left out of the fit.
    """

    def __init__(self, *, C: float = PENALTY, guard: bool = True) -> None:
        self.C = C
        self.guard = guard

    def _fit_rule(self, rows: Floats, genuine: Bools) -> MarginRule:
        return MarginRule.fit(rows, genuine, penalty=self.C)


METHODS: dict[str, type[PLRFusion | SVMFusion]] = {"plr": PLRFusion, "svm": SVMFusion}


def load_fusion(folder: Path | str) -> Fusion:
    """Read what `save` wrote."""
    path = Path(folder) / FILE_NAME
    if not path.is_file():
        raise ModelError(f"{folder}: no {FILE_NAME} here; `kinlens boost fit` makes such a folder")
    content = path.read_bytes()
    try:
        if (found := Versioned.model_validate_json(content).format) > FORMAT:
            raise ModelError(f"{path}: format {found} is newer than {FORMAT}; upgrade kinlens")
        booster = Booster.model_validate_json(content)
        fusion = METHODS[booster.against_strangers.method]().set_params(**booster.parameters)
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise ModelError(f"{path}: damaged ({cause})") from None
    fusion.booster_ = booster
    return fusion


def _as_rows(X: ArrayLike) -> Floats:
    rows = np.asarray(X, dtype=float)
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ScoresError(f"X has shape {rows.shape}; expected rows of a face score and kin scores")
    if (missing := np.isnan(rows[:, 0])).any():
        raise ScoresError(f"X[{missing.argmax()}] has no face score")
    return rows


def _as_flags(values: ArrayLike, name: str, count: int) -> Bools:
    flags = np.asarray(values)
    if flags.shape != (count,) or not np.isin(flags, (0, 1)).all():
        raise ScoresError(f"{name} must hold true or false (1 or 0) for each of {count} rows")
    return flags.astype(bool)


def _count_with_kin(rows: Floats) -> int:
    return int((~np.isnan(rows[:, 1:])).any(axis=1).sum())


def _check_classes(rows: Floats, genuine: Bools, relative: Bools) -> None:
    if np.isinf(rows).any():
        raise ScoresError("scores to fit on must be finite")
    if (both := genuine & relative).any():
        raise ScoresError(f"X[{both.argmax()}] is marked both genuine and a relative impostor")
    for name, members in (("genuine", genuine), ("unrelated impostor", ~genuine & ~relative)):
        if (count := _count_with_kin(rows[members])) < FEWEST_ROWS:
            raise ScoresError(
                f"a fit needs {FEWEST_ROWS} {name} rows with a kin score, and there are {count}"
            )
    for name, scores in (("face", rows[:, 0]), ("kin", kin_scores(rows))):
        if scores.min() == scores.max():
            raise ScoresError(f"every {name} score is {scores[0]:g}")
