import json

import numpy as np
import pytest

from kinlens.errors import DatasetError
from kinlens.faces.regions import MASKS, REGIONS
from kinlens.study.creation import create_study
from kinlens.study.errors import StudyError
from kinlens.study.folder import check_stimuli, open_study, read_consent
from kinlens.study.stimuli import stimulus_as_crop, write_stimulus


@pytest.mark.parametrize("region", REGIONS)
def test_a_stimulus_holds_its_region_and_nothing_else(tmp_path, region):
    crop = np.random.default_rng(0).integers(256, size=(112, 112, 3), dtype=np.uint8)
    write_stimulus(tmp_path / "face.png", crop, region)
    expected = np.where(MASKS[region][..., None], crop, 128)
    np.testing.assert_array_equal(stimulus_as_crop(tmp_path / "face.png"), expected)


def test_the_files_show_the_faces_that_the_design_names(study):
    for pair in study.design.pairs:
        a, b = (stimulus_as_crop(study.stimulus(face, "t")) for face in (pair.a, pair.b))
        assert np.array_equal(a, b) == pair.is_kin


def test_practice_pairs_come_from_other_families(study):
    shown, practice = (
        {study.design.faces[face].family for pair in pairs for face in (pair.a, pair.b)}
        for pairs in (study.design.pairs, study.design.practice)
    )
    assert practice
    assert shown.isdisjoint(practice)


def test_a_study_is_never_overwritten(study, colours, finder):
    with pytest.raises(StudyError, match="already there"):
        create_study(colours, study.folder, finder, pairs=4)
    assert open_study(study.folder) == study


def test_too_small_a_data_set_leaves_nothing_behind(colours, finder, tmp_path):
    with pytest.raises(DatasetError, match=r"Colours gives \d+ kin pairs .* not 150"):
        create_study(colours, tmp_path / "new", finder)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("design.json", json.dumps({"format": 2}).encode(), "format 2 is newer"),
        ("design.json", b"{", "design.json: EOF"),
        ("settings.toml", b"trails = 3", "settings.toml: trails: Extra"),
        ("settings.toml", b"trials = 29", "the study has 28"),
        ("settings.toml", b"title = Faces", "settings.toml: Invalid value"),
        ("settings.toml", b"completion_url = 'javascript:go()'", "completion_url"),
        ("settings.toml", b"title = '\xe9'", "settings.toml: not UTF-8"),
    ],
)
def test_a_bad_file_is_named(study, name, content, message):
    (study.folder / name).write_bytes(content)
    with pytest.raises(StudyError, match=message):
        open_study(study.folder)


def test_a_missing_stimulus_is_named(study):
    study.stimulus(3, "chin").unlink()
    with pytest.raises(StudyError, match=r"0003-chin\.png: missing"):
        check_stimuli(study)


def test_the_draft_consent_is_only_for_trying_out(study):
    assert "[[contact address]]" in read_consent(study, draft_ok=True)
    with pytest.raises(StudyError, match="fill in"):
        read_consent(study, draft_ok=False)
    (study.folder / "consent.txt").write_text("Ours.", encoding="utf-8-sig")
    assert read_consent(study, draft_ok=False) == "Ours."
