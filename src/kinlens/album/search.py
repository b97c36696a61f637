"""The likely relatives of a face, or of one of the album's people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kinlens.album.boxes import overlap
from kinlens.album.errors import AlbumError
from kinlens.album.people import AlbumFace, Who, find_person, people_by_id, select_faces
from kinlens.album.pools import Pools, faces_of, load_pools, pool
from kinlens.album.store import Album, Database
from kinlens.album.weighing import photos_together, standard_score, weigh
from kinlens.arrays import Floats, Ints

if TYPE_CHECKING:
    from kinlens.faces.face import Face
    from kinlens.faces.photos import Source
    from kinlens.models import Model

CLOSE_RELATIVES = 5  # how many a person is taken to have in an album
SHORTLIST = 4000  # the best raw scores, of which the likelihood ratios are then ranked
SAMPLE = 500


@dataclass(frozen=True)
class Match:
    """A person, shown by one of their faces.

    `by_chance` is how many strangers would score this high, in an album of this size.
    `together` counts the photos that show both them and the person searched for.
    """

    person: int
    label: str
    face: int
    path: str
    box: tuple[int, int, int, int]
    photos: int
    together: int
    log10_lr: float
    probability: float
    by_chance: float
    same_person: bool | None


@dataclass(frozen=True)
class Search:
    """The person themselves comes first in `matches`. `prior` is for each of the `candidates`."""

    matches: list[Match]
    candidates: int
    prior: float
    model: str

    @property
    def themselves(self) -> list[Match]:
        return [match for match in self.matches if match.same_person]

    @property
    def relatives(self) -> list[Match]:
        return [match for match in self.matches if not match.same_person]


def search_photo(
    album: Album,
    photo: "Source",
    top: int = 20,
    prior: float | None = None,
    *,
    face: int | None = None,
) -> Search:
    """Search with a photo. `face` numbers its faces from 1, left to right."""
    return search_faces(album, [album.model.find_faces(photo)[(face or 1) - 1]], top, prior)


def search_faces(
    album: Album, faces: Sequence["Face"], top: int = 20, prior: float | None = None
) -> Search:
    """Search for one person, given their faces as `album.model.find_faces` finds them."""
    with album.reading() as db:
        model = album.model_in(db)
        vectors = model.encode(np.stack([face.crop for face in faces]))
        digests = {face.photo for face in faces}
        probe = pool(model, vectors, np.stack([face.flaws for face in faces]), len(digests))
        beside, own = [], {}
        for face in faces:
            for seen in select_faces(db, "digest = ? AND person NOT NULL", face.photo):
                if overlap(seen.box, face.box) > 0.5:
                    own[seen.person or 0] = seen
                else:
                    beside.append(seen.person)

        def together(people: Ints) -> Ints:
            return (people[:, None] == np.array(beside, int)).sum(axis=1).clip(max=len(digests))

        return _search(album, db, probe, together, own, top, prior)


def search_person(album: Album, who: Who, top: int = 20, prior: float | None = None) -> Search:
    """Search with all of a person's photos. A `same_person` match may be worth merging."""
    with album.reading() as db:
        person = find_person(album, db, who).id
        probe = load_pools(album, db).of([person])
        return _search(
            album,
            db,
            probe,
            lambda people: photos_together(db, [person], people)[0],
            {},
            top,
            prior,
        )


def shortlist(model: "Model", probe: Pools, everyone: Pools, count: int) -> Ints:
    """The rows with the best raw scores, ascending."""
    if len(everyone) <= count:
        return np.arange(len(everyone))
    return np.sort(np.argpartition(model.compare(probe.kin, everyone.kin)[0], -count)[-count:])


def expected_by_chance(log10_lr: Floats, separations: Floats, candidates: int) -> Floats:
    """How many of so many strangers reach each ratio. `separations` is a sample of theirs."""
    from scipy.special import ndtr

    return candidates * ndtr(-standard_score(log10_lr[:, None], separations)).mean(axis=1)


def _search(
    album: Album,
    db: Database,
    probe: Pools,
    count_together: Callable[[Ints], Ints],
    own: dict[int, AlbumFace],
    top: int,
    prior: float | None,
) -> Search:
    if top < 1 or not (prior is None or 0 < prior < 1):
        raise AlbumError(
            f"expected a top of 1 or more and a prior between 0 and 1, got {top}, {prior}"
        )
    model, everyone = album.model_in(db), load_pools(album, db)
    candidates = len(everyone) - bool(probe.person[0])
    prior = prior or min(0.5, CLOSE_RELATIVES / max(candidates, 1))
    if not candidates:
        return Search([], 0, prior, model.name)
    rows = shortlist(model, probe, everyone, max(SHORTLIST, 2 * top))
    near = everyone[rows[everyone.person[rows] != probe.person[0]]]
    together = count_together(near.person)
    weights = weigh(model, probe, near, together)
    log10_lr, uncut = weights.log10_lr[0], weights.uncut[0]
    same = np.isin(near.person, list(own))
    if rule := model.calibration.same_person:
        same |= (near.identity @ probe.identity[0] > rule.threshold) & (together == 0)
    order = np.lexsort((-uncut, -log10_lr))
    themselves, others = order[same[order]], order[~same[order]]
    themselves = themselves[np.argsort(~np.isin(near.person[themselves], list(own)), kind="stable")]
    chosen = np.r_[themselves[: max(top // 2, top - len(others), 1)], others][:top]

    sample = everyone[:: max(len(everyone) // SAMPLE, 1)]
    chance = expected_by_chance(
        uncut[chosen], weigh(model, probe, sample).separation[0], candidates
    )
    people, matches = people_by_id(db, near.person[chosen]), []
    for row, by_chance in zip(chosen, chance.tolist(), strict=True):
        person = people[near.person[row]]
        face = own.get(person.id) or (_closest(db, person.id, probe) if same[row] else person.cover)
        odds = 10 ** float(log10_lr[row]) * prior / (1 - prior)
        matches.append(
            Match(
                person=person.id,
                label=person.label,
                face=face.id,
                path=face.path,
                box=face.box,
                photos=person.photos,
                together=int(together[row]),
                log10_lr=float(log10_lr[row]),
                probability=odds / (1 + odds),
                by_chance=by_chance,
                same_person=bool(same[row]) if rule or same[row] else None,
            )
        )
    return Search(matches, candidates, prior, model.name)


def _closest(db: Database, person: int, probe: Pools) -> AlbumFace:
    ids, _, _, vectors = faces_of(db, person)
    assert vectors.identity is not None
    closest = ids[(vectors.identity @ probe.identity[0]).argmax()]
    return select_faces(db, "faces.id = ?", int(closest))[0]
