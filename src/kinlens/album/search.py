"""The likely relatives of a face, or of one of the album's people."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numkong
import numpy as np

from kinlens.album.boxes import Box, overlap
from kinlens.album.crowd import crowd_level, sample
from kinlens.album.errors import AlbumError
from kinlens.album.people import AlbumFace, Who, find_person, people_by_id, select_faces
from kinlens.album.pools import Pools, faces_of, load_pools
from kinlens.album.store import Album, Database
from kinlens.album.weighing import (
    CLOSE_RELATIVES,
    NEARLY_SAME,
    Weights,
    companions,
    sameness,
    standard_score,
    weigh,
)
from kinlens.arrays import Floats, Ints, batches
from kinlens.progress import log
from kinlens.runtime.threads import in_parallel

if TYPE_CHECKING:
    from kinlens.evidence.subject import Photos, Subject
    from kinlens.faces.face import Face
    from kinlens.models import Model

SHORTLIST = 500  # the best raw scores, of which the likelihood ratios are then ranked
ROWS_A_THREAD = 1 << 16
# The normal's upper tail as a table, since SciPy takes longer to import than a search does.
LOG_TAIL = np.array([(z, math.log(math.erfc(z / 2**0.5) / 2)) for z in np.arange(-6, 12, 0.05)]).T


@dataclass(frozen=True)
class Match:
    """A person, shown by one of their faces.

    `by_chance` is how many strangers would score this high, in an album of this size.
    `together` counts the photos that show both them and the person searched for. That
    lowers the ratio, as one photo makes faces alike, and raises the prior.
    `maybe_same` is a near miss of `same_person`: look, and merge if it is so.
    """

    person: int
    label: str
    face: int
    path: str
    box: tuple[int, int, int, int]
    photos: int
    together: int
    log10_lr: float
    prior: float
    probability: float
    by_chance: float
    same_person: bool | None
    maybe_same: bool


@dataclass(frozen=True)
class Search:
    """The person themselves comes first in `matches`. `prior` is for anyone not seen with them."""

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
    photos: "Photos",
    top: int = 20,
    prior: float | None = None,
    *,
    face: int | None = None,
) -> Search:
    """Search with a photo, or a list or folder of one person's. `face` counts from the left."""
    from kinlens.evidence.subject import find_subject

    subject = find_subject(photos, album.model, face, "--face")
    for note in subject.notes:
        log.info(note)
    return _search_subject(album, subject, top, prior)


def search_faces(
    album: Album, faces: Sequence["Face"], top: int = 20, prior: float | None = None
) -> Search:
    """Search for one person, given their faces as `album.model.find_faces` finds them."""
    from kinlens.evidence.subject import Subject

    return _search_subject(album, Subject.of(faces, album.model), top, prior)


def _search_subject(album: Album, subject: "Subject", top: int, prior: float | None) -> Search:
    probe = Pools.single(len(subject.faces), subject.flaws, subject.kin, subject.identity)
    spots = [(face.photo, face.box) for face in subject.faces]
    return search_pooled(album, probe, spots, top, prior)


def search_pooled(
    album: Album,
    probe: Pools,
    spots: Sequence[tuple[str, Box]] = (),
    top: int = 20,
    prior: float | None = None,
) -> Search:
    """`spots` are the digest and the box of each face in the probe: the album may have them."""
    with album.reading() as db:
        together, own = Counter[int](), {}
        for digest, box in dict(spots).items():
            for seen in select_faces(db, "digest = ? AND person NOT NULL", digest):
                if overlap(seen.box, box) > 0.5:
                    own[seen.person or 0] = seen
                else:
                    together[seen.person or 0] += 1
        return _search(album, db, probe, together, own, top, prior)


def search_person(album: Album, who: Who, top: int = 20, prior: float | None = None) -> Search:
    """Search with all of a person's photos. A `same_person` match may be worth merging."""
    with album.reading() as db:
        person = find_person(album, db, who).id
        probe = load_pools(album, db).of([person])
        return _search(album, db, probe, companions(db, person), {}, top, prior)


def shortlist(model: "Model", probe: Pools, everyone: Pools, count: int) -> Ints:
    """The rows with the best raw scores, ascending."""
    if len(everyone) <= count:
        return np.arange(len(everyone))

    def score(block: Floats) -> Floats:
        if not model.is_cosine:
            return model.compare(probe.kin, block)[0]
        # NumPy has no fast float16 product, and float32 is twice the memory to read.
        return np.asarray(numkong.dot(block, probe.kin[0].astype(block.dtype)))

    scores = np.concatenate(list(in_parallel(score, batches(everyone.kin, ROWS_A_THREAD))))
    # The best of a sample set a floor that the best of all must reach, which spares a full sort.
    some = scores[sample(len(scores), 64 * count)]
    rows = np.flatnonzero(scores >= np.partition(some, -count)[-count])
    return np.sort(rows[np.argpartition(scores[rows], -count)[-count:]])


def expected_by_chance(log10_lr: Floats, crowd: Weights, candidates: int) -> Floats:
    """How many of so many strangers reach each ratio. `crowd` is the probe against a sample.

    Their standard scores are taken to be normal, with the sample's centre and upper spread.
    """
    normal, scores = NormalDist(), standard_score(crowd.uncut, crowd.separation)
    if (top := crowd_level(scores)) and top[1] > 0.8:
        centre = float(np.median(scores))
        normal = NormalDist(centre, max((top[0][0] - centre) / normal.inv_cdf(top[1]), 0.5))
    needed = standard_score(log10_lr[:, None], crowd.separation)
    tails = np.exp(np.interp((needed - normal.mean) / normal.stdev, *LOG_TAIL))
    return candidates * tails.mean(axis=1)


def _search(
    album: Album,
    db: Database,
    probe: Pools,
    together: Counter[int],
    own: dict[int, AlbumFace],
    top: int,
    prior: float | None,
) -> Search:
    if top < 1 or not (prior is None or 0 < prior < 1):
        raise AlbumError(f"expected a top of 1 or more and a prior in (0, 1), got {top}, {prior}")
    model, everyone = album.model_in(db), load_pools(album, db)
    candidates = len(everyone) - bool(probe.person[0])
    usual = prior or _prior(candidates)
    if not candidates:
        return Search([], 0, usual, model.name)
    rows = shortlist(model, probe, everyone, max(SHORTLIST, 2 * top))
    rows = np.union1d(rows, np.flatnonzero(np.isin(everyone.person, [*together, *own])))
    near = everyone[rows[everyone.person[rows] != probe.person[0]]]
    shared = np.array([together[person] for person in near.person.tolist()])
    weights = weigh(model, probe, near, shared, everyone)
    priors = np.where(shared, prior or _prior(len(together)), usual)
    odds = 10 ** weights.log10_lr[0] * priors / (1 - priors)

    is_own, rule = np.isin(near.person, list(own)), model.calibration.same_person
    alike = sameness(model, probe, near, shared)[0]
    same = is_own | (alike > 1)
    order = np.lexsort((-weights.uncut[0], -odds, ~is_own))
    themselves, others = order[same[order]], order[~same[order]]
    chosen = np.r_[themselves[: max(top // 2, top - len(others), 1)], others][:top]

    crowd = weigh(model, probe, everyone[sample(len(everyone))], 0, everyone)
    chance = expected_by_chance(weights.uncut[0, chosen], crowd, candidates)
    otherwise = rule.decide(-1) if rule else None
    people, matches = people_by_id(db, near.person[chosen]), []
    for row, by_chance in zip(chosen, chance.tolist(), strict=True):
        person = people[near.person[row]]
        face = own.get(person.id) or (_closest(db, person.id, probe) if same[row] else person.cover)
        matches.append(
            Match(
                person=person.id,
                label=person.label,
                face=face.id,
                path=face.path,
                box=face.box,
                photos=person.photos,
                together=int(shared[row]),
                log10_lr=float(weights.log10_lr[0, row]),
                prior=float(priors[row]),
                probability=float(odds[row] / (1 + odds[row])),
                by_chance=by_chance,
                same_person=True if same[row] else otherwise,
                maybe_same=bool(not same[row] and alike[row] > NEARLY_SAME),
            )
        )
    return Search(matches, candidates, usual, model.name)


def _prior(people: int) -> float:
    return min(0.5, CLOSE_RELATIVES / max(people, 1))


def _closest(db: Database, person: int, probe: Pools) -> AlbumFace:
    ids, _, _, vectors = faces_of(db, person)
    assert vectors.identity is not None
    closest = ids[(vectors.identity @ probe.identity[0]).argmax()]
    return select_faces(db, "faces.id = ?", int(closest))[0]
