"""People of one origin look alike, and that is not kinship."""

import numpy as np
import pytest

from kinlens import album as albums
from kinlens.album.grouping import Grouping, group_faces
from kinlens.arrays import unit


@pytest.fixture
def island(tmp_path, painted, paint):
    album = albums.Album(tmp_path / "island.album", create=True)
    for name in [f"islander {number}" for number in range(40)]:
        paint(tmp_path / "photos" / f"{name}.png", name)
    albums.add_photos(album, [tmp_path / "photos"])
    return album


def test_one_origin_makes_no_relatives(island, tmp_path, painted):
    model = painted["painted"]
    crops = [model.find_faces(path)[0].crop for path in (tmp_path / "photos").iterdir()]
    kin = model.encode(np.stack(crops)).kin
    assert np.median(model.calibration.log10_lr(kin @ kin.T)) > 1
    assert albums.search_person(island, 1).matches[0].log10_lr < 0
    assert albums.list_families(island) == []
    albums.relate(island, 1, "spouse", 2)
    assert albums.list_suggestions(island) == []


def test_babies_who_all_look_alike_stay_apart():
    random = np.random.default_rng(0)
    babies = random.normal(size=128) + random.normal(size=(30, 128))
    people = np.repeat(np.r_[babies, 1.4 * random.normal(size=(60, 128))], 2, axis=0)
    faces, photos = unit(people + 0.4 * random.normal(size=people.shape)), np.arange(180)
    assert len(set(group_faces(faces, photos, 0.45, settings=Grouping(usual_crowd=9)))) < 75
    assert len(set(group_faces(faces, photos, 0.45))) == 90
