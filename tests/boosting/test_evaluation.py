from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kinlens.boosting import evaluation
from kinlens.boosting.evaluation import evaluate, usable_families
from kinlens.boosting.figure import draw_rocs
from kinlens.boosting.protocol import enrol, split
from kinlens.boosting.report import describe_evaluation
from kinlens.errors import DatasetError


@pytest.fixture(scope="module")
def result(families, matcher):
    face, kin = matcher("weak", 0.5, 0.1), matcher("kinship", 0.3, 0.7)
    return evaluate(families, set(families.family_of), [face], kin, splits=2)


def test_kin_scores_help_and_only_the_plain_rule_lets_relatives_in(result):
    at_one_percent = {system.fusion: system.points[-1] for system in result.systems}
    for method in ("plr", "svm"):
        plain, guarded = at_one_percent[f"{method}-plain"], at_one_percent[method]
        gain = plain.change["genuine"]
        assert 0.2 < gain.low < gain.value < gain.high
        assert plain.change["relatives"].low > 0.2
        assert guarded.change["relatives"].low <= 0


def test_kin_scores_that_know_nothing_gain_nothing(families, matcher):
    face, noise = matcher("weak", 0.5, 0.1), matcher("noise", 0, 0)
    result = evaluate(families, set(families.family_of), [face], noise, splits=1, raw_kin=True)
    assert all(system.points[-1].change["genuine"].low <= 0 for system in result.systems)


def test_the_test_families_do_not_shape_the_fit(families, matcher, monkeypatch):
    fitted = []
    fit = evaluation.METHODS["plr"].fit

    def record(self, rows, *labels):
        fitted.append(rows)
        return fit(self, rows, *labels)

    monkeypatch.setattr(evaluation.METHODS["plr"], "fit", record)
    names, scorer = set(families.family_of), matcher("any", 0.5, 0.5)
    tested = [each.family for each in split(enrol(families, names, 0), 0)[1]]
    spoiled = scorer.vectors * np.where(np.isin(families.family_of, tested), 5, 1)[:, None]
    for each in (scorer, replace(scorer, vectors=spoiled)):
        evaluate(families, names, [each], each, splits=1)
    assert np.array_equal(*fitted)


def test_it_says_which_rates_have_too_few_impostors(result):
    assert 1000 < result.trials["stranger"] < 10_000
    assert [point.supported for point in result.systems[0].points] == [False, False, True]
    text = describe_evaluation(result)
    assert "Too few impostors to support 0.1% false accepts: it takes 10,000" in text
    assert "support 1%" not in text


def test_the_figure_shows_both_methods(result, tmp_path):
    draw_rocs(result, tmp_path / "roc.png")
    colours = {colour[:3] for _, colour in Image.open(tmp_path / "roc.png").getcolors(10**6)}
    assert {(0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00)} <= colours


def test_families_that_a_model_saw_are_left_out(families):
    seen = [f"F{number:02}" for number in range(25)]
    assert usable_families(families, seen[:5]) == set(families.family_of) - set(seen[:5])
    with pytest.raises(DatasetError, match=r"needs 10 families .* there are 5"):
        usable_families(families, seen)
