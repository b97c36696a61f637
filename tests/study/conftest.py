import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from kinlens.datasets.roster import Roster
from kinlens.faces import geometry
from kinlens.study.creation import create_study
from kinlens.study.folder import open_study

SEXES = {"father": "m", "mother": "f", "son": "m", "son2": "m", "girl": "f", "girl2": "f"}
LINKS = [
    ("father", "mother", "spouse"),
    ("father", "son", "fs"),
    ("father", "girl", "fd"),
    ("mother", "son2", "ms"),
    ("mother", "girl2", "md"),
    ("son", "son2", "bb"),
    ("girl", "son", "bs"),
    ("girl", "girl2", "ss"),
]


@pytest.fixture(scope="session")
def make_dataset(tmp_path_factory):
    """Families of six, each of its own colour. Everyone is in the family photo, and maybe more."""
    folder = tmp_path_factory.mktemp("faces")

    def make(families, own_photos=1, links=LINKS, draw=False):
        roster, rng = Roster(folder, "Colours"), np.random.default_rng(0)
        for family in range(families):
            colour = tuple(rng.integers(256, size=3).tolist())
            for role, sex in SEXES.items():
                name = f"F{family}-{role}"
                photos = {folder / f"{name}-{n}.bmp": f"{name}-{n}" for n in range(own_photos)}
                photos[folder / f"{name}.bmp"] = f"F{family}"
                roster.add(name, f"F{family}", sex, photos)
                for path in photos if draw else ():
                    Image.new("RGB", (112, 112), colour).save(path)
            for elder, younger, relation in links:
                roster.link(f"F{family}-{elder}", f"F{family}-{younger}", relation)
        return roster.build({f"F{n}": ("test", "tune", "fit")[n % 3] for n in range(families)})

    return make


@pytest.fixture(scope="session")
def colours(make_dataset):
    return make_dataset(40, draw=True)


@pytest.fixture(scope="session")
def finder():
    return SimpleNamespace(
        cut_subject=lambda path: (np.asarray(Image.open(path)), geometry.TEMPLATE, True)
    )


@pytest.fixture(scope="session")
def pristine_study(colours, finder, tmp_path_factory):
    return create_study(colours, tmp_path_factory.mktemp("study"), finder, pairs=14)


@pytest.fixture
def study(pristine_study, tmp_path):
    return open_study(shutil.copytree(pristine_study.folder, tmp_path / "study"))


@pytest.fixture
def csv_file(tmp_path):
    def write(text):
        (tmp_path / "responses.csv").write_text(text, encoding="utf-8")
        return tmp_path / "responses.csv"

    return write
