import pytest
from PIL import Image

from kinlens import album as albums
from kinlens.album import Forgotten, NotInAlbumError, forget
from kinlens.album.pools import load_pools, pack
from kinlens.album.store import column


def traces(album, person):
    """Pieces of everything stored of a person, each too long to turn up by chance."""
    with album.reading() as db:
        rows = "FROM faces JOIN {} ON face = id WHERE person = ?"
        blobs = column(db, f"SELECT substr(jpeg, 700) {rows.format('crops')}", person.id)
        blobs += column(db, f"SELECT kin {rows.format('vectors')}", person.id)
        blobs.append(pack(load_pools(album, db).of([person.id]).kin))
    return [blob[start : start + 24] for blob in blobs for start in range(0, len(blob) - 24, 96)]


def found_on_disk(album, pieces):
    content = b"".join(path.read_bytes() for path in album.path.parent.iterdir() if path.is_file())
    return sum(piece in content for piece in pieces)


def test_nothing_of_a_person_is_left(named, photos):
    person = albums.name_person(named, "ann", "Annelies Geheim", born=1961)
    albums.relate(named, "gran", "parent", person.id)
    albums.relate(named, person.id, "parent", "cal")
    pieces = [b"Geheim", b"DATE 1961", *traces(named, person)]
    assert found_on_disk(named, pieces) > 0.9 * len(pieces)
    assert forget(named, people=[person.id]) == Forgotten(people=1, photos=0, faces=3)
    assert found_on_disk(named, pieces) == 0
    assert [each.name for each in albums.get_tree(named).individuals] == ["gran", "Unknown", "cal"]
    assert person.id not in [each.person for each in albums.search_person(named, "cal").matches]
    assert (photos / "ann1.png").exists()


def test_indexing_does_not_bring_a_person_back(named, photos):
    forget(named, people=["ann"])
    home = photos / "groups" / "home.png"
    Image.open(home).point(lambda value: value + 1).save(home)
    (photos / "ann1.png").rename(photos / "renamed.png")
    albums.add_photos(named, [photos])
    assert (albums.album_info(named).people, albums.album_info(named).faces) == (9, 22)


def test_nothing_of_a_photo_is_left_and_it_stays_out(named, photos):
    pieces = [b"sam1.png", b"sam2.png", *traces(named, albums.get_person(named, "sam"))]
    gone = forget(named, photos=[photos / "sam1.png", photos / "sam2.png"])
    albums.add_photos(named, [photos])
    assert (gone, found_on_disk(named, pieces)) == (Forgotten(1, 2, 2), 0)
    albums.add_photos(named, [photos / "sam1.png"])
    assert albums.album_info(named).photos == 21


def test_a_folder_and_missing_photos(named, photos):
    assert forget(named, photos=[photos / "groups"]) == Forgotten(0, 2, 5)
    assert albums.get_person(named, "ann").photos == 2
    (photos / "dot1.png").unlink()
    albums.add_photos(named, [photos])
    assert forget(named, missing=True) == Forgotten(0, 1, 1)


def test_one_wrong_name_forgets_nothing(named, photos):
    with pytest.raises(NotInAlbumError, match="no photo at"):
        forget(named, people=["ann"], photos=[photos / "group"])
    assert albums.album_info(named).people == 10
