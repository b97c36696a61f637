import shutil

import pytest

from kinlens.datasets import read_dataset
from kinlens.datasets.summary import summarise
from kinlens.errors import DatasetError, TableError


@pytest.fixture
def folder(tmp_path):
    for name in ("Ann", "Bob", "Cy", "Di", "Ed", "Zoe\N{COMBINING DIAERESIS}"):
        (tmp_path / "ours" / name).mkdir(parents=True)
        for photo in ("alone.jpg", f"picnic_face{len(name)}.png"):
            (tmp_path / "ours" / name / photo).write_text(name + photo)
    return tmp_path / "ours"


def read(folder, *rows):
    (folder / "Relations.csv").write_text("\n".join(["A,B,Relation", *rows]), encoding="utf-8")
    return read_dataset(folder)


def test_rows_join_people_into_families(folder, caplog):
    dataset = read(folder, "cy,ANN,son-mother", "Cy,Di,brother-sister", "Ed,Zoë,FD")
    people = dataset.people
    assert {(people[k.a].name, k.relation, people[k.b].name[:3]) for k in dataset.links} == {
        ("Ann", "ms", "Cy"),
        ("Cy", "bs", "Di"),
        ("Ed", "fd", "Zoe"),
    }
    summary = summarise(dataset)
    assert (summary.families, summary.subjects, summary.images) == (2, 5, 10)
    assert (summary.kin_relations, summary.multiple_images) == (3, True)
    assert len(set(dataset.source_of)) == 5 + 2
    assert "Bob" in caplog.text


def test_spouses_and_in_laws_are_one_family_but_not_kin(folder):
    dataset = read(folder, "Ann,Bob,spouse", "Di,Ann,md")
    assert len(set(dataset.family_of)) == 1
    assert sorted(k.relation for k in dataset.links if not k.is_blood) == ["in-law", "spouse"]


def test_family_names_hide_people_and_survive_a_move(folder):
    before = read(folder, "Ann,Cy,ms").people[0].family
    assert read_dataset(folder.rename(folder.with_name("moved"))).people[0].family == before
    assert "ann" not in before.lower()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["Anne,Cy,ms"], "row 2, column a: no folder is named 'Anne'; is it 'Ann'"),
        (["Ann,ann,ss"], "on both sides"),
        (["Ann,Cy,cousin"], "row 2, column relation"),
        (["Ann,Cy,ms", "Ann,Di,fd"], "row 3.*'Ann' is male here, but female in row 2"),
        (["Ann,Di,md", "Di,Ann,ss"], "row 3.*row 2 gives .* another relation"),
        (["Bob,Cy,fs", "Ed,Cy,fs"], "row 3.*the father of 'Cy' is 'Bob'"),
        (["Bob,Cy,fs", "Cy,Ed,fs", "Ed,Bob,fs"], "row 4.*'Bob' an ancestor of 'Ed'"),
        (["Bob,Cy,fs", "Cy,Ed,fs", "Bob,Ed,bb"], "row 4.*'Bob' an ancestor of 'Ed'"),
    ],
)
def test_a_wrong_row_is_named(folder, rows, cause):
    with pytest.raises(TableError, match=cause):
        read(folder, *rows)


def test_a_person_needs_a_photo(folder):
    (folder / "Flo").mkdir()
    with pytest.raises(TableError, match="'Flo' holds no photos"):
        read(folder, "Ann,Flo,md")


def test_one_file_cannot_show_two_people(folder):
    shutil.copy(folder / "Ann/alone.jpg", folder / "Cy/both.jpg")
    with pytest.raises(DatasetError, match=r"both.jpg: the same file as .*alone.jpg"):
        read(folder, "Ann,Cy,ms")
