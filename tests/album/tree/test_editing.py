import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlens import album as albums
from kinlens.album import TreeError, relate
from kinlens.album.tree.editing import connect
from kinlens.album.tree.gedcom import Gedcom


def test_relations_in_any_order_make_one_family(named, facts):
    relate(named, "ann", "parent", "cal")
    relate(named, "dot", "child", "bob")
    assert facts(named)["unions"] == [(["ann"], ["cal"], []), (["bob"], ["dot"], [])]
    relate(named, "bob", "spouse", "ann")
    relate(named, "cal", "sibling", "dot")
    assert facts(named)["unions"] == [(["ann", "bob"], ["cal", "dot"], [])]


def test_a_later_name_and_sex_reach_the_tree(album):
    relate(album, 1, "parent", 2)
    albums.name_person(album, 1, "Ann", sex="f", born=1950)
    text = albums.export_gedcom(album)
    assert all(line in text for line in ("NAME Ann", "WIFE @I1@", "DATE 1950", "NAME Person 2"))


def test_the_users_own_record_is_not_overwritten(planted, gedcom):
    relate(planted, "gramps", "is", "andre muller")
    albums.name_person(planted, "gramps", "Opa")
    albums.name_person(planted, "ann", born=1950)
    assert albums.export_gedcom(planted) == gedcom
    with pytest.raises(TreeError, match="would replace"):
        albums.import_gedcom(planted, io.BytesIO(gedcom.encode()))
    again = albums.import_gedcom(planted, io.BytesIO(gedcom.encode()), replace=True)
    assert again.people["@I2@"].name == "Opa"


def test_naming_a_person_gives_a_record_its_face(planted):
    assert albums.name_person(planted, "gramps", "Andre Muller", sex="f").individual is None
    assert albums.name_person(planted, "yan", "André Müller").individual == "@I2@"
    albums.unplace(planted, "I2", keep_record=True)
    assert "@I2@" not in albums.get_tree(planted).people


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda album: relate(album, "zed", "parent", "cal"), "would have as parents"),
        (lambda album: relate(album, "cal", "parent", "gran"), "own ancestor"),
        (lambda album: relate(album, "cal", "sibling", "cal"), "their own sibling"),
        (lambda album: relate(album, "zed", "is", "I3"), "merge the two"),
        (lambda album: albums.name_person(album, "cal", born=1955), "do not fit"),
        (lambda album: albums.name_person(album, "bob", sex="f"), "both be birth parents"),
    ],
)
def test_a_contradiction_changes_nothing(planted, change, cause):
    before = planted.path.read_bytes()
    with pytest.raises(TreeError, match=cause):
        change(planted)
    assert planted.path.read_bytes() == before


def test_unplacing_undoes_a_relation(planted, gedcom):
    relate(planted, "zed", "child", "cal")
    albums.unplace(planted, "zed")
    assert albums.export_gedcom(planted) == gedcom
    assert albums.get_person(planted, "zed").individual is None


someone = st.sampled_from([f"@I{number}@" for number in range(1, 7)])
claims = st.tuples(someone, st.sampled_from(["parent", "child", "sibling", "spouse"]), someone)


@given(st.lists(claims, min_size=6, max_size=14))
def test_every_accepted_claim_stays_true_and_links_run_both_ways(claims):
    tree, accepted = Gedcom(), []
    for name in "abcdef":
        tree.add_individual(name, None, None)
    for claim in claims:
        draft = Gedcom(tree.text())
        with suppress(TreeError):
            connect(draft, *claim)
            draft.pedigree().contradictions()
            tree, accepted = draft, [*accepted, claim]
    pedigree = tree.pedigree()
    for a, relation, b in accepted:
        assert {
            "parent": a in pedigree.parents(b),
            "child": b in pedigree.parents(a),
            "sibling": pedigree.birth_union.get(a, 1) == pedigree.birth_union.get(b, 2),
            "spouse": any(b in union.partners for union in pedigree.unions_of[a]),
        }[relation]
    lines = [line for record in tree.document.records for line in record.children]
    links = {(line.parent.xref, line.payload) for line in lines if line.payload.startswith("@")}
    assert links == {(b, a) for a, b in links}
    assert not any(union.adopted for union in pedigree.unions.values())
