import io

import pytest

from kinlens import album as albums

FAMILY = """0 HEAD
1 SOUR Another program
1 GEDC
2 VERS 5.5.1
2 FORM LINEAGE-LINKED
1 CHAR UTF-8
0 @I1@ INDI
1 NAME Gran //
1 SEX F
1 BIRT
2 DATE ABT 1920
2 PLAC Besançon
1 FAMS @F1@
0 @I2@ INDI
1 NAME André /Müller/
1 SEX M
1 FAMS @F1@
1 NOTE A note that is
2 CONT two lines long
0 @I3@ INDI
1 NAME Ann
1 SEX F
1 BIRT
2 DATE 3 MAR 1950
1 FAMC @F1@
1 FAMS @F2@
0 @I4@ INDI
1 NAME Bob
1 SEX M
1 FAMS @F2@
0 @I5@ INDI
1 NAME Cal
1 FAMC @F2@
0 @I6@ INDI
1 NAME Sam
1 FAMC @F2@
2 PEDI adopted
0 @F1@ FAM
1 HUSB @I2@
1 WIFE @I1@
1 CHIL @I3@
0 @F2@ FAM
1 HUSB @I4@
1 WIFE @I3@
1 MARR
2 DATE 1974
1 CHIL @I5@
1 CHIL @I6@
0 TRLR
"""


@pytest.fixture
def gedcom():
    return FAMILY


@pytest.fixture
def planted(named):
    """The album with a tree, in which all but André Müller, who is gramps, have faces."""
    albums.import_gedcom(named, io.BytesIO(FAMILY.encode()))
    return named


@pytest.fixture
def facts():
    """A tree without its record numbers."""

    def of(album):
        tree = albums.get_tree(album)
        name = {each.id: each.name for each in tree.individuals}
        unions = [(union.partners, union.children, union.adopted) for union in tree.unions]
        return {
            "people": {(each.name, each.sex, each.years) for each in tree.individuals},
            "unions": sorted(tuple(sorted(map(name.get, ids)) for ids in each) for each in unions),
            "faces": {name[each]: person.id for each, person in tree.people.items()},
        }

    return of
