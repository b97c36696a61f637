from itertools import combinations
from xml.etree import ElementTree

from kinlens import album as albums
from kinlens.album.tree.drawing import lay_out
from kinlens.album.tree.gedcom import Gedcom

SVG = "{http://www.w3.org/2000/svg}"


def test_names_stay_text_and_faces_are_inside(planted):
    albums.name_person(planted, "dot", "<b>&amp;</b>")
    albums.relate(planted, "<b>&amp;</b>", "sibling", "cal")
    picture = ElementTree.fromstring(albums.tree_svg(planted))
    assert {"<b>&amp;</b>", "André Müller", "b. 1950"} <= {
        t.text for t in picture.iter(f"{SVG}text")
    }
    assert [image.get("href")[:15] for image in picture.iter(f"{SVG}image")] == [
        "data:image/jpeg"
    ] * 6


def test_an_empty_tree(album):
    assert ElementTree.fromstring(albums.tree_svg(album)).tag == f"{SVG}svg"


def test_parents_stand_above_and_no_one_overlaps(planted):
    albums.relate(planted, "xia", "parent", "zed")
    albums.relate(planted, "yan", "parent", "bob")
    pedigree = Gedcom(albums.export_gedcom(planted)).pedigree()
    at = lay_out(pedigree)
    assert all(at[p][1] + 1 == at[each][1] for each in at for p in pedigree.parents(each))
    assert all(a[1] != b[1] or abs(a[0] - b[0]) > 0.999 for a, b in combinations(at.values(), 2))
