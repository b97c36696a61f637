"""One person, as their photos show them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from kinlens.arrays import Floats, Pixels
from kinlens.errors import PhotoError
from kinlens.faces.copies import copies_among
from kinlens.faces.face import Face
from kinlens.faces.photos import Source, list_photos, name_of
from kinlens.models import Model
from kinlens.progress import track
from kinlens.runtime.threads import in_parallel

Photos = Source | Sequence[Source]
DOMINANT_AREA = 3  # times that of the next largest face
MOST_PHOTOS = 1000
MOST_LISTED = 12


class SeveralFacesError(PhotoError):
    """A photo shows several people, and nobody said which one is meant."""


@dataclass(frozen=True, eq=False)
class Subject:
    """`faces` has the best one first. `notes` says what was chosen or left out."""

    faces: tuple[Face, ...]
    kin: Floats = field(repr=False)
    identity: Floats | None = field(repr=False)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, faces: Sequence[Face], model: Model, notes: Sequence[str] = ()) -> "Subject":
        """Pool the faces. Of copies of one picture, only the best counts."""
        ranked = sorted(faces, key=lambda face: (face.flaws.sum(), face.photo))
        if len(ranked) > 1:
            crops = np.array([face.crop for face in ranked])
            alike = copies_among(crops, crops)
            ranked = [face for n, face in enumerate(ranked) if not alike[n, :n].any()]
            if copies := len(faces) - len(ranked):
                notes = [*notes, f"Left out {copies} of {len(faces)} photos as copies."]
        vectors = model.encode(np.array([face.crop for face in ranked]))
        # Not rescaled, so that a product of two is the mean cosine, whatever the number of photos.
        identity = None if vectors.identity is None else vectors.identity.mean(axis=0)
        if identity is not None and _look_unlike(identity, len(ranked), model):
            notes = [*notes, f"These {len(ranked)} photos may not all show one person."]
        return cls(tuple(ranked), model.pool(vectors.kin), identity, tuple(notes))

    @property
    def crops(self) -> Pixels:
        return np.array([face.crop for face in self.faces])

    @property
    def flaws(self) -> Floats:
        return np.mean([face.flaws for face in self.faces], axis=0)


def _look_unlike(mean_identity: Floats, count: int, model: Model) -> bool:
    """Whether photos are, on average, hardly more alike than strangers'."""
    rule = model.calibration.same_person
    if count < 2 or rule is None:
        return False
    mean_cosine = (count * mean_identity @ mean_identity - 1) / (count - 1)
    return bool(mean_cosine < rule.threshold / 3)


def find_subject(
    photos: Photos, model: Model, face: int | None = None, option: str = "--face-a"
) -> Subject:
    """The person in a photo, a list of photos or a folder. `option` is how users give `face`.

    A folder may hold photos that are no use. They are left out, with a note.
    """
    is_folder = isinstance(photos, str | os.PathLike) and Path(photos).is_dir()
    sources: Sequence[Source]
    if isinstance(photos, list | tuple):
        name, sources = "the list", photos
    else:
        name = name_of(photos)  # type: ignore[arg-type]
        sources = list_photos(Path(photos)) if is_folder else [photos]  # type: ignore[arg-type, list-item]
    if not 0 < len(sources) <= MOST_PHOTOS:
        raise PhotoError(f"{name}: {len(sources)} photos; expected 1 to {MOST_PHOTOS}")
    if len(sources) > 1 and face is not None:
        raise PhotoError(f"{name}: {option} needs a single photo, but this has {len(sources)}")
    advice = f"choose one with {option}" if len(sources) == 1 else "crop it to the person"

    def pick(source: Source) -> tuple[Face | None, str | None]:
        try:
            return choose_face(model.find_faces(source), name_of(source), face, advice)
        except PhotoError as error:
            if not is_folder or len(sources) == 1:
                raise
            return None, f"Skipped {error}"

    if len(sources) == 1:
        picks = [pick(sources[0])]
    else:
        picks = list(track(in_parallel(pick, sources), name, len(sources)))
    faces, notes = [each for each, _ in picks if each], [note for _, note in picks if note]
    if not faces:
        raise PhotoError(f"{name}: none of its {len(sources)} photos can be used. {notes[0]}")
    return Subject.of(faces, model, notes)


def choose_face(
    faces: Sequence[Face], name: str, number: int | None = None, advice: str = "choose one"
) -> tuple[Face, str | None]:
    """The face numbered from 1, the only one, or one that plainly dominates, with a note of it."""
    if not faces:
        raise PhotoError(f"{name}: no face found")
    note = None
    if number is None:
        areas = [face.box[2] * face.box[3] for face in faces]
        number = int(np.argmax(areas)) + 1
        if len(faces) > 1:
            if max(areas) < DOMINANT_AREA * sorted(areas)[-2]:
                raise SeveralFacesError(f"{name}: {_listing(faces)}; {advice}")
            note = f"{name}: took face {number} of {len(faces)}, by far the largest."
    elif not 1 <= number <= len(faces):
        raise PhotoError(f"{name}: there is no face {number}; found {_listing(faces)}")
    face = faces[number - 1]
    if face.too_small:
        raise PhotoError(f"{name}: the face is too small to judge ({face.box[2]} pixels wide)")
    return face, note


def _listing(faces: Sequence[Face]) -> str:
    places = [f"{n} at x={f.box[0]} y={f.box[1]}" for n, f in enumerate(faces[:MOST_LISTED], 1)]
    more = ", ..." if len(faces) > MOST_LISTED else ""
    return f"{len(faces)} face{'s' * (len(faces) > 1)} ({', '.join(places)}{more})"
