import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from kinlens.datasets import cache, read_dataset
from kinlens.evaluation import evaluate_model, make_protocol
from kinlens.evaluation.systems import cosine
from kinlens.scores.calibration import Backgrounds


@pytest.fixture
def dataset(collection):
    return read_dataset(collection)


@pytest.fixture
def model(dataset, monkeypatch):
    """Its kin vectors know the family, its identity vectors do not, and its ratios are timid."""
    family = np.unique(dataset.family_of, return_inverse=True)[1]
    vectors = SimpleNamespace(kin=np.eye(30)[family], identity=np.ones((120, 2)))
    faces = SimpleNamespace(flaws=np.zeros((120, 3)), found=np.ones(120, dtype=bool))
    monkeypatch.setattr(cache, "dataset_vectors", lambda *_: vectors)
    monkeypatch.setattr(cache, "dataset_faces", lambda *_: faces)
    return SimpleNamespace(
        name="fake",
        finder=None,
        card=SimpleNamespace(families=sorted(set(dataset.family_of))[:4]),
        compare_pairs=cosine,
        calibration=SimpleNamespace(
            log10_lr=lambda scores, _: 2 * scores - 1, backgrounds=Backgrounds(centres=[[0] * 30])
        ),
    )


def test_a_model_is_judged_as_it_is_on_families_new_to_it(dataset, model):
    result = evaluate_model(dataset, model, resamples=0)
    assert set(result.scored.protocol.families.flat).isdisjoint(model.card.families)
    assert "Left out 4 families" in result.notes[0]
    assert (result.accuracy, result.cllr) == pytest.approx((1, np.log2(1.1)))
    assert result.colour_baseline.pairs == result.pairs == 26 * 4


def test_a_refitted_classifier_is_named_and_borrows_no_calibration(dataset, model):
    result = evaluate_model(dataset, model, refit="svm", resamples=0)
    assert "SVM" in result.fitted
    assert result.cllr is None


def test_pairs_of_one_person_are_scored_by_identity(dataset, model):
    pairs = make_protocol(dataset).pairs
    listed = replace(dataset, official_pairs=replace(pairs, relation=np.full(len(pairs), "same")))
    result = evaluate_model(listed, model, resamples=0)
    assert (result.auc, result.cllr) == (0.5, None)


def test_the_command_runs_a_real_model_and_counts_missed_faces(cli, sface, collection, tmp_path):
    folder = shutil.copytree(collection, tmp_path / "ours", ignore=shutil.ignore_patterns("alone*"))
    rows = (folder / "relations.csv").read_text().splitlines()
    (folder / "relations.csv").write_text("\n".join(rows[:11]))
    result = json.loads(cli("evaluate", folder, "--model", "sface", "--json").out)
    assert (result["model"], result["pairs"]) == ("sface", 20)
    assert result["cllr"] > 0
    assert "No face was found in 20 images; their pairs still count." in result["notes"]
