"""Faces into people, preferring to split rather than merge."""

from collections import Counter

import numpy as np

from kinlens.album.linkage import Clusters
from kinlens.album.pools import settle, unpack
from kinlens.album.store import Album, Database, get_meta, set_meta
from kinlens.arrays import Bools, Floats, Ints

ANCHOR = -1  # the mark of a person whom the user has settled
REGROUP_ALL_UP_TO = 20_000  # faces; past that, a small addition leaves the other people alone
SMALL_ADDITION = 0.2
# The mean cosine at which two groups are one person, as a multiple of the model's threshold for
# two faces. Chosen on FIW's tuning families by experiments/album_people.py.
STRICTNESS = 1.0


def group_faces(
    identity: Floats,
    photos: Ints,
    threshold: float,
    kept: Ints | None = None,
    pinned: Bools | None = None,
) -> Ints:
    """A label for each face. Two faces of one photo never get the same.

    Faces with the same positive number in `kept` stay together, and two such groups stay apart
    if both hold a `pinned` face.
    """
    count = len(photos)
    kept = np.zeros(count, int) if kept is None else kept
    start = np.unique(np.where(kept > 0, kept, -1 - np.arange(count)), return_inverse=True)[1]
    people = Clusters(identity, np.ones(count), start)
    for cluster, photo in zip(start.tolist(), photos.tolist(), strict=True):
        people.marks[cluster].add(photo)
    for cluster in start[:0] if pinned is None else start[pinned]:
        people.marks[cluster].add(ANCHOR)
    return people.agglomerate(threshold, 0.8 * threshold, np.unique(start[kept <= 0]))


def regroup(album: Album, *, whole: bool = False) -> None:
    """Give every face a person. The album stays free while this computes."""
    while True:
        with album.reading() as db:
            revision, same_person = (
                get_meta(db, "revision"),
                album.model_in(db).calibration.same_person,
            )
            rows = db.execute(
                "SELECT id, photo, ifnull(person, 0), pinned, identity "
                "FROM faces JOIN vectors ON face = id ORDER BY id"
            ).fetchall()
        faces, photos, before, pinned = np.array([row[:4] for row in rows], int).reshape(-1, 4).T
        identity = unpack([row[4] for row in rows])
        del rows
        if same_person is None or not len(faces):
            labels = np.where(before > 0, before, -faces)
        else:
            afresh = (
                whole or len(faces) <= REGROUP_ALL_UP_TO or np.mean(before == 0) > SMALL_ADDITION
            )
            kept = np.where(pinned > 0, before, 0) if afresh else before
            labels = group_faces(
                identity, photos, STRICTNESS * same_person.threshold, kept, pinned > 0
            )
        with album.writing() as db:
            if get_meta(db, "revision") == revision:  # or else the user changed something meanwhile
                _store(db, faces, labels, before, pinned > 0)
                settle(album, db)
                set_meta(db, grouped=True)
                return


def _store(db: Database, faces: Ints, labels: Ints, before: Ints, pinned: Bools) -> None:
    """A person's number goes to the group with their pinned faces, or else with most of theirs."""
    person_of = dict(zip(labels[pinned].tolist(), before[pinned].tolist(), strict=True))
    taken = {0, *person_of.values()}
    for (label, person), _ in Counter(
        zip(labels.tolist(), before.tolist(), strict=True)
    ).most_common():
        if label not in person_of and person not in taken:
            person_of[label] = person
            taken.add(person)
    for label in labels.tolist():
        if label not in person_of:
            person_of[label] = db.execute("INSERT INTO people DEFAULT VALUES").lastrowid
    after = np.array([person_of[label] for label in labels.tolist()], int)
    moves = np.c_[after, faces][after != before].tolist()
    db.executemany("UPDATE faces SET person = ? WHERE id = ?", moves)
