"""What the user says about people. It pins their faces, and indexing never moves a pinned face."""

import datetime
import unicodedata
from collections.abc import Collection, Sequence
from typing import Literal, get_args

from kinlens.album.errors import AlbumError, NotInAlbumError
from kinlens.album.people import Person, Sex, Who, find_person, pin
from kinlens.album.pools import settle
from kinlens.album.store import LISTED, Album, Database, column, listed, one
from kinlens.album.tree.storage import editing_tree, link_by_name

Fact = Literal["name", "born", "sex"]
LONGEST_NAME = 120


def clean_name(name: str) -> str:
    """One line of text."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise AlbumError(f"a name must have 1 to {LONGEST_NAME} characters, not {len(name)}")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in name):
        raise AlbumError(f"the name {name!r} holds a character that is not text")
    if name.casefold().removeprefix("person ").isdecimal():
        raise AlbumError(f"the name {name!r} would be taken for a person's number")
    return name


def name_person(
    album: Album,
    who: Who,
    name: str | None = None,
    *,
    born: int | None = None,
    sex: Sex | None = None,
    clear: Collection[Fact] = (),
) -> Person:
    """Set whichever facts are given, and remove those in `clear`. Namesakes stay two people."""
    name = None if name is None else clean_name(name)
    if born is not None and not 1000 <= born <= datetime.date.today().year:
        raise AlbumError(f"expected a year of birth such as 1948, got {born}")
    if sex not in (None, "f", "m"):
        raise AlbumError(f"expected the sex f or m, got {sex!r}")
    with album.writing() as db:
        person = find_person(album, db, who)
        if clear:
            person = _clear(album, db, person, clear)
        _describe(album, db, person, name, born, sex)
        pin(db, person.id)
        settle(album, db)
        return find_person(album, db, person.id)


def merge_people(album: Album, people: Sequence[Who]) -> Person:
    """Make one person of several. Where names or years differ, the first one's stand."""
    with album.writing() as db:
        found = list({(p := find_person(album, db, who)).id: p for who in people}.values())
        if len(found) < 2:
            raise AlbumError(f"{album.path}: merging needs two different people")
        individuals = [each.individual for each in found if each.individual]
        if len(individuals) > 1:
            raise AlbumError(
                f"{album.path}: they are different people in the tree ({', '.join(individuals)}); "
                "take one out of the tree first"
            )
        keep, others = found[0], listed(each.id for each in found[1:])
        for table in ("faces", "tags", "rejected"):
            db.execute(
                f"UPDATE OR IGNORE {table} SET person = ? WHERE person IN {LISTED}",
                (keep.id, others),
            )
        pin(db, keep.id)
        settle(album, db)
        db.execute(
            "UPDATE people SET individual = ? WHERE id = ?",
            (min(individuals, default=None), keep.id),
        )
        name, born, sex = (
            next(filter(None, values), None)
            for values in zip(*((each.name, each.born, each.sex) for each in found), strict=True)
        )
        _describe(album, db, find_person(album, db, keep.id), name, born, sex)
        return find_person(album, db, keep.id)


def split_person(album: Album, who: Who, faces: Sequence[int], to: Who | None = None) -> Person:
    """Move some of a person's faces to a new person, or `to` another. Gives that person."""
    with album.writing() as db:
        person = find_person(album, db, who)
        theirs = set(column(db, "SELECT id FROM faces WHERE person = ?", person.id))
        if strangers := set(faces) - theirs:
            raise NotInAlbumError(f"{album.path}: {person.label} has no face {min(strangers)}")
        if not faces or (to is None and theirs <= set(faces)):
            raise AlbumError(f"{album.path}: choose some of the faces of {person.label}, not all")
        target = (
            one(db, "INSERT INTO people DEFAULT VALUES RETURNING id")
            if to is None
            else find_person(album, db, to).id
        )
        db.execute(f"UPDATE faces SET person = ? WHERE id IN {LISTED}", (target, listed(faces)))
        pin(db, person.id, target)
        settle(album, db)
        return find_person(album, db, target)


def _clear(album: Album, db: Database, person: Person, facts: Collection[Fact]) -> Person:
    for fact in set(get_args(Fact)) & set(facts):
        db.execute(f"UPDATE people SET {fact} = NULL WHERE id = ?", (person.id,))
    cleared = find_person(album, db, person.id)
    if person.individual:
        with editing_tree(album, db) as tree:
            tree.rename(person.individual, person.label, cleared.label)
            tree.clear(person.individual, born="born" in facts, sex="sex" in facts)
    return cleared


def _describe(
    album: Album, db: Database, person: Person, name: str | None, born: int | None, sex: Sex | None
) -> None:
    db.execute(
        "UPDATE people SET name = ?, born = ?, sex = ? WHERE id = ?",
        (name or person.name, born or person.born, sex or person.sex, person.id),
    )
    if person.individual:
        with editing_tree(album, db) as tree:
            tree.describe(person.individual, born, sex)
            if name:
                tree.rename(person.individual, person.label, name)
    elif name != person.name or born:
        link_by_name(db, [person.id])
