"""What the user knows: a GEDCOM file, and relations that they confirm one by one."""

from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Literal

from kinlens.album.errors import NotInAlbumError, TreeError
from kinlens.album.people import Person, Who, find_person, name_key, pin, select_people
from kinlens.album.pools import settle
from kinlens.album.store import Album, Database, column
from kinlens.album.tree.pedigree import Individual, Pedigree, Union
from kinlens.album.tree.storage import (
    editing_tree,
    link,
    link_by_name,
    load_gedcom,
    load_tree,
    save_gedcom,
)

if TYPE_CHECKING:
    from kinlens.album.tree.gedcom import Gedcom

Relation = Literal["parent", "child", "sibling", "spouse", "is"]


@dataclass(frozen=True)
class Tree:
    """Confirmed facts only. `people` gives the album's person for each individual with a face."""

    individuals: list[Individual]
    unions: list[Union]
    people: dict[str, Person]


def get_tree(album: Album) -> Tree:
    with album.reading() as db:
        pedigree = load_tree(album, db)
        people = {each.individual or "": each for each in select_people(db, "individual NOT NULL")}
    return Tree(list(pedigree.individuals.values()), list(pedigree.unions.values()), people)


def export_gedcom(album: Album) -> str:
    """The imported file, with what the user has confirmed since. Never a suggestion."""
    with album.reading() as db:
        return load_gedcom(db).text()


def import_gedcom(
    album: Album, file: IO[bytes], name: str = "the file", *, replace: bool = False
) -> Tree:
    """Start from a GEDCOM file. Its individuals get the faces of the people of the same name."""
    from kinlens.album.tree.gedcom import Gedcom

    tree = Gedcom.read(file, name)
    with album.writing() as db:
        old = load_tree(album, db).individuals
        if old and not replace:
            raise TreeError(
                f"{album.path}: has a tree of {len(old)} people, which importing would replace; "
                "export it first, then import with --replace"
            )
        # Programs renumber their records, so a link survives by the name that it had in the tree.
        linked = db.execute("SELECT id, individual FROM people WHERE individual NOT NULL")
        aliases = {person: old[individual].name for person, individual in linked}
        db.execute("UPDATE people SET individual = NULL")
        db.execute("DELETE FROM rejected")
        save_gedcom(db, tree)
        link_by_name(db, list(aliases), aliases)
        link_by_name(db, column(db, "SELECT id FROM people WHERE name NOT NULL"))
    return get_tree(album)


def relate(album: Album, a: Who, relation: Relation, b: Who) -> None:
    """Confirm that `a` is the parent, child, sibling or spouse of `b`, or that `a` "is" `b`.

    Each is one of the album's people, or an individual of the tree by name or by id.
    """
    with album.writing() as db:
        with editing_tree(album, db) as tree:
            if relation == "is":
                identify(db, tree, find_person(album, db, a), _in_tree(tree.pedigree(), b))
            else:
                connect(tree, enter(album, db, tree, a), relation, enter(album, db, tree, b))
        settle(album, db)


def unplace(album: Album, who: Who, *, keep_record: bool = False) -> None:
    """Take someone out of all their relations or, with `keep_record`, only take their face off."""
    with album.writing() as db, editing_tree(album, db) as tree:
        individual = _look_up(album, db, tree, who)
        if isinstance(individual, Person):
            raise NotInAlbumError(f"{album.path}: {individual.label} is not in the tree")
        db.execute("UPDATE people SET individual = NULL WHERE individual = ?", (individual,))
        if keep_record:
            return
        for union in tree.pedigree().unions.values():
            if individual in union.partners + union.children + union.adopted:
                tree.leave(union.id, individual)
        tree.drop_if_bare(individual)


def enter(album: Album, db: Database, tree: "Gedcom", who: Who) -> str:
    """Someone's id in the tree. A person who has no record there is given one."""
    found = _look_up(album, db, tree, who)
    if isinstance(found, str):
        return found
    individual = tree.add_individual(found.label, found.born, found.sex)
    db.execute("UPDATE people SET individual = ? WHERE id = ?", (individual, found.id))
    pin(db, found.id)
    return individual


def identify(db: Database, tree: "Gedcom", person: Person, individual: str) -> None:
    record = tree.pedigree().individuals[individual]
    if person.individual:
        raise TreeError(f"{person.label} is in the tree already, as {person.individual}")
    if others := select_people(db, "individual = ?", individual):
        raise TreeError(f"{record.name} is person {others[0].id} already; merge the two instead")
    tree.describe(individual, None if record.born else person.born, record.sex or person.sex)
    link(db, person.id, record)
    pin(db, person.id)


def connect(tree: "Gedcom", a: str, relation: Relation, b: str) -> None:
    pedigree = tree.pedigree()
    if a == b:
        raise TreeError(f"{pedigree.individuals[a].name} cannot be their own {relation}")
    if relation == "spouse":
        _union_of(tree, pedigree, {a, b})
    elif relation == "sibling":
        _give_parents(tree, pedigree, [a, b], set())
    elif relation == "parent":
        _give_parents(tree, pedigree, [b], {a})
    elif relation == "child":
        _give_parents(tree, pedigree, [a], {b})
    else:
        raise TreeError(f"expected parent, child, sibling, spouse or is, got {relation!r}")


def _give_parents(
    tree: "Gedcom", pedigree: Pedigree, children: list[str], parents: set[str]
) -> None:
    """Put these children and their siblings in one union, of these parents and any they have."""
    homes = {union.id: union for each in children if (union := pedigree.birth_union.get(each))}
    parents = parents.union(*(home.partners for home in homes.values()))
    if len(parents) > 2:
        names = ", ".join(sorted(pedigree.individuals[each].name for each in parents))
        raise TreeError(f"{pedigree.individuals[children[0]].name} would have as parents {names}")
    first = max(homes.values(), key=lambda home: len(home.partners), default=None)
    target = _union_of(tree, pedigree, parents, first)
    for child in dict.fromkeys([*children, *(c for home in homes.values() for c in home.children)]):
        home = pedigree.birth_union.get(child)
        if home is None or home.id != target:
            if home and tree.document.resolve(home.id):
                tree.leave(home.id, child)
            tree.add_child(target, child)


def _union_of(
    tree: "Gedcom", pedigree: Pedigree, partners: set[str], start: Union | None = None
) -> str:
    """The union of this couple. Two children of one parent need not share the other, so get two."""
    if start and set(start.partners) == partners:
        return start.id
    for union in pedigree.unions.values():
        if len(partners) == 2 and set(union.partners) == partners:
            return union.id
    target = start.id if start else tree.add_union()
    for partner in sorted(partners - set(start.partners if start else ())):
        tree.add_partner(target, partner)
    return target


def _look_up(album: Album, db: Database, tree: "Gedcom", who: Who) -> Person | str:
    try:
        person = find_person(album, db, who)
    except NotInAlbumError:
        return _in_tree(tree.pedigree(), who)
    return person.individual or person


def _in_tree(pedigree: Pedigree, who: Who) -> str:
    if (xref := f"@{str(who).strip('@')}@") in pedigree.individuals and not str(who).isdecimal():
        return xref
    key = name_key(str(who))
    found = [each.id for each in pedigree.individuals.values() if name_key(each.name) == key]
    if len(found) != 1:
        raise TreeError(
            f"{', '.join(found)} are all named {who!r}; give one of these ids"
            if found
            else f"no one is called {who!r}"
        )
    return found[0]
