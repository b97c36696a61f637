"""From two or three people to a likelihood ratio, and what it supports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from kinlens.errors import KinlensError, ModelError
from kinlens.evidence.subject import Photos, Subject, find_subject
from kinlens.faces.copies import copies_among
from kinlens.models import Model, load_model
from kinlens.models.card import ErrorRates
from kinlens.models.catalogue import ModelChoice
from kinlens.relations import KINDS, RELATIONS, Kind
from kinlens.runtime.threads import in_parallel
from kinlens.scores.calibration import TELLING_LOG10_LR, Conditions

Verdict = Literal["supports_kin", "supports_unrelated", "inconclusive", "same_person"]


@dataclass(frozen=True)
class Evidence:
    """The faces are `10 ** log10_lr` times as likely if the people are kin as if they are not.

    `probability` is that of kinship, for someone who gave it `prior` before seeing the faces.
    `same_person` is None where the model cannot tell. `photos` counts those used, on each side.
    """

    log10_lr: float
    prior: float
    probability: float
    verdict: Verdict
    same_person: bool | None
    model: str
    score: float
    relation: Kind | None
    photos: tuple[int, ...]
    same_photo: bool
    error_rates: ErrorRates
    notes: tuple[str, ...]


@dataclass(frozen=True)
class TrioEvidence(Evidence):
    """A child of both against a child of neither. Each parent's own ratio is given too."""

    father_log10_lr: float
    mother_log10_lr: float


def verify(
    a: Photos,
    b: Photos,
    *,
    model: ModelChoice = "auto",
    prior: float = 0.5,
    relation: str | None = None,
    face_a: int | None = None,
    face_b: int | None = None,
    same_photo: bool = False,
) -> Evidence:
    """How strongly two people's faces suggest that they are close blood relatives.

    Each of `a` and `b` is a path, a PIL image, an RGB array, a list of those or a folder.
    `relation` is the one claimed. `face_a` and `face_b` choose in a group photo, counting from 1
    at the left. `same_photo` says that two files were cut from one photograph.
    """
    model = load_model(model)
    first, second = find_subjects(model, a=(a, face_a), b=(b, face_b))
    return weigh(first, second, model, prior=prior, relation=relation, same_photo=same_photo)


def trio(
    father: Photos,
    mother: Photos,
    child: Photos,
    *,
    model: ModelChoice = "auto",
    prior: float = 0.5,
    face_father: int | None = None,
    face_mother: int | None = None,
    face_child: int | None = None,
    same_photo: bool = False,
) -> TrioEvidence:
    """How strongly the faces suggest that the child is this couple's. Arguments as in `verify`."""
    model = load_model(model)
    dad, mum, kid = find_subjects(
        model, father=(father, face_father), mother=(mother, face_mother), child=(child, face_child)
    )
    return weigh_trio(dad, mum, kid, model, prior=prior, same_photo=same_photo)


def find_subjects(model: Model, **sides: tuple[Photos, int | None]) -> list[Subject]:
    """Each side's person, from its photos and its face number."""

    def find(side: str) -> Subject:
        photos, face = sides[side]
        return find_subject(photos, model, face, f"--face-{side}")

    # Threads cannot share one open image or file.
    is_repeated = len({id(photos) for photos, _ in sides.values()}) < len(sides)
    return list(map(find, sides) if is_repeated else in_parallel(find, sides))


def weigh(
    a: Subject,
    b: Subject,
    model: Model,
    *,
    prior: float = 0.5,
    relation: str | None = None,
    same_photo: bool = False,
) -> Evidence:
    """`verify`, for people already found."""
    kind, shared = kind_of(relation), 1.0 if same_photo else _shared(a, b)
    score = float(model.compare_pairs(a.kin[None], b.kin[None])[0])
    ground = model.calibration.backgrounds.common_ground(a.kin, b.kin)
    conditions = Conditions(len(a.faces), len(b.faces), a.flaws, b.flaws, shared, kind, ground)
    log10_lr = float(model.calibration.log10_lr(score, conditions))
    common = _findings(log10_lr, prior, _same_person(a, b, model), model, [a, b])
    return Evidence(**common, score=score, relation=kind, same_photo=shared > 0)


def weigh_trio(
    father: Subject,
    mother: Subject,
    child: Subject,
    model: Model,
    *,
    prior: float = 0.5,
    same_photo: bool = False,
) -> TrioEvidence:
    """`trio`, for people already found."""
    if model.calibration.trio is None:
        raise ModelError(f"{model.name}: its data had no child with both parents to calibrate on")
    parents = (father, mother)
    pairs = [weigh(p, child, model, relation="parent", same_photo=same_photo) for p in parents]
    score = (pairs[0].score + pairs[1].score) / 2
    shared = 1.0 if same_photo else (_shared(father, child) + _shared(mother, child)) / 2
    photos, flaws = (len(father.faces) + len(mother.faces)) / 2, (father.flaws + mother.flaws) / 2
    both = np.array([father.kin, mother.kin])
    ground = model.calibration.backgrounds.common_ground(both, child.kin).mean()
    conditions = Conditions(photos, len(child.faces), flaws, child.flaws, shared, None, ground)
    log10_lr = float(model.calibration.trio.log10_lr(score, conditions))
    repeats = [*(pair.same_person for pair in pairs), _same_person(father, mother, model)]
    same_person = True if any(repeats) else None if None in repeats else False
    return TrioEvidence(
        **_findings(log10_lr, prior, same_person, model, [father, mother, child]),
        score=score,
        relation="parent",
        same_photo=shared > 0,
        father_log10_lr=pairs[0].log10_lr,
        mother_log10_lr=pairs[1].log10_lr,
    )


def kind_of(relation: str | None) -> Kind | None:
    """
    >>> kind_of("Mother-Son"), kind_of("bb"), kind_of("siblings")
    ('parent', 'sibling', 'sibling')
    """
    if relation is None:
        return None
    known = {kind: kind for kind in get_args(Kind)} | KINDS
    known |= {RELATIONS[code]: kind for code, kind in KINDS.items()}
    known |= dict.fromkeys(("child", "father", "mother", "son", "daughter"), "parent")
    known |= dict.fromkeys(("brother", "sister"), "sibling")
    known |= dict.fromkeys(("grandchild", "grandfather", "grandmother"), "grandparent")
    word = "-".join(relation.lower().replace("_", " ").split())
    if kind := known.get(word) or known.get(word.removesuffix("s")):
        return kind
    raise KinlensError(f"relation {relation!r}: expected parent, sibling or grandparent")


def _findings(
    log10_lr: float, prior: float, same_person: bool | None, model: Model, people: Sequence[Subject]
) -> dict[str, Any]:
    if not 0 < prior < 1:
        raise KinlensError(f"prior {prior}: expected a probability above 0 and below 1")
    verdict: Verdict = "inconclusive"
    if same_person:
        verdict = "same_person"
    elif abs(log10_lr) >= TELLING_LOG10_LR:
        verdict = "supports_kin" if log10_lr > 0 else "supports_unrelated"
    odds = 10**log10_lr * prior / (1 - prior)
    return {
        "log10_lr": log10_lr,
        "prior": prior,
        "probability": odds / (1 + odds),
        "verdict": verdict,
        "same_person": same_person,
        "model": model.name,
        "photos": tuple(len(person.faces) for person in people),
        "error_rates": model.card.error_rates,
        "notes": tuple(note for person in people for note in person.notes),
    }


def _shared(a: Subject, b: Subject) -> float:
    """The share of photographs that both are cut from: 1 if they have the same ones."""
    ours, theirs = ({face.photo for face in person.faces} for person in (a, b))
    return float(len(ours & theirs) / np.sqrt(len(ours) * len(theirs)))


def _same_person(a: Subject, b: Subject, model: Model) -> bool | None:
    if copies_among(a.crops, b.crops).any() or copies_among(b.crops, a.crops).any():
        return True
    rule = model.calibration.same_person
    if rule is None or a.identity is None or b.identity is None:
        return None
    return rule.decide(float(a.identity @ b.identity))
