"""The tree inside the album, and which of its individuals have faces."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kinlens.album.errors import TreeError
from kinlens.album.people import name_key
from kinlens.album.store import LISTED, Album, Database, bump, column, get_meta, listed, set_meta
from kinlens.album.tree.pedigree import Individual, Pedigree

if TYPE_CHECKING:
    from kinlens.album.tree.gedcom import Gedcom


def load_gedcom(db: Database) -> "Gedcom":
    from kinlens.album.tree.gedcom import EMPTY, Gedcom

    return Gedcom(get_meta(db, "tree") or EMPTY)


def save_gedcom(db: Database, tree: "Gedcom") -> None:
    set_meta(db, tree=tree.text())
    bump(db, "tree_revision")


def load_tree(album: Album, db: Database) -> Pedigree:
    """Kept in memory until the tree changes. Not for use after an edit in the same transaction."""
    return album.cached(db, "tree_revision", lambda: load_gedcom(db).pedigree())


@contextmanager
def editing_tree(album: Album, db: Database) -> Iterator["Gedcom"]:
    """Save the edits, unless they add a contradiction to any that the tree came with."""
    tree = load_gedcom(db)
    before = tree.pedigree().contradictions()
    try:
        yield tree
        if added := tree.pedigree().contradictions() - before:
            raise TreeError(min(added))
    except TreeError as error:
        raise TreeError(f"{album.path}: {error}") from None
    save_gedcom(db, tree)


def link(db: Database, person: int, individual: Individual) -> None:
    """Give an individual a person's face. The person takes from the tree what it knows."""
    db.execute(
        "UPDATE people SET individual = ?, name = ifnull(name, nullif(?, 'Person ' || id)), "
        "born = ifnull(?, born), sex = ifnull(?, sex) WHERE id = ?",
        (individual.id, individual.name, individual.born, individual.sex, person),
    )


def link_by_name(
    db: Database, people: Sequence[int], aliases: Mapping[int, str] | None = None
) -> None:
    """Link each person to the individual of their name, where neither has a namesake that fits."""
    if not people or not get_meta(db, "tree"):
        return
    taken = set(column(db, "SELECT individual FROM people"))
    namesakes = defaultdict(list)
    for each in load_gedcom(db).pedigree().individuals.values():
        if each.id not in taken:
            namesakes[name_key(each.name)].append(each)
    claims = defaultdict(list)
    query = "SELECT id, name, born, sex FROM people WHERE individual IS NULL"
    for person, name, born, sex in db.execute(f"{query} AND id IN {LISTED}", (listed(people),)):
        fitting = [
            each
            for each in namesakes.get(name_key((aliases or {}).get(person, name)), ())
            if (not born or each.years[0] <= born <= each.years[1])
            and {sex, each.sex} != {"f", "m"}
        ]
        if len(fitting) == 1:
            claims[fitting[0]].append(person)
    sure = {individual: people[0] for individual, people in claims.items() if len(people) == 1}
    for individual, person in sure.items():
        link(db, person, individual)
    if sure:
        bump(db, "tree_revision")
