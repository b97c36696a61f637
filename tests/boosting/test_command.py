import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

from kinlens.boosting.fusion import METHODS, load_fusion
from kinlens.tables import write_table


@pytest.fixture
def table(with_relatives, tmp_path):
    def write(marked):
        scores = with_relatives(3000, enrolled=True)
        scores.rows[::7, 3:] = np.nan
        columns = {"claim": range(3000), "face_score": scores.rows[:, 0]}
        columns |= {f"kin_{number}": scores.rows[:, number] for number in range(1, 5)}
        columns |= {"genuine": scores.genuine} | (
            {"relative_impostor": scores.relative} if marked else {}
        )
        write_table(tmp_path / "scores.csv", columns)
        return tmp_path / "scores.csv", scores

    return write


@pytest.mark.parametrize("name", METHODS)
def test_fit_then_apply_equals_the_library(cli, table, tmp_path, name):
    path, scores = table(marked=True)
    fit = cli("boost", "fit", path, "--method", name, "-o", tmp_path / "booster")
    assert fit.code == 0
    assert "no more of the 300 relative impostors" in fit.err
    assert "Too few impostors to support 0.1%" in fit.out
    rows = list(csv.DictReader(io.StringIO(cli("boost", "apply", tmp_path / "booster", path).out)))
    boosted = np.array([float(row["boosted"]) for row in rows])
    expected = METHODS[name]().fit(scores.rows, scores.genuine, scores.relative)
    assert [row["claim"] for row in rows] == list(map(str, range(3000)))
    assert boosted == pytest.approx(expected.decision_function(scores.rows))
    threshold = float(next(line for line in fit.out.splitlines() if line[:2] == "1%").split()[1])
    strangers = boosted[~scores.genuine & ~scores.relative]
    assert np.mean(strangers > threshold) == pytest.approx(0.01, abs=5e-4)


@pytest.mark.parametrize(
    ("marked", "options", "why"), [(False, [], "no row is marked"), (True, ["--plain"], "is off")]
)
def test_the_plain_rule_is_announced(cli, table, tmp_path, marked, options, why):
    fit = cli("boost", "fit", table(marked)[0], "-o", tmp_path, *options)
    assert "plain rule" in fit.err
    assert why in fit.err
    assert load_fusion(tmp_path).booster_.guard is None


def test_apply_needs_only_face_scores(cli, table, tmp_path):
    cli("boost", "fit", table(False)[0], "-o", tmp_path)
    (tmp_path / "new.csv").write_text("Face Score\n-1\n4\n")
    applied = cli("boost", "apply", tmp_path, tmp_path / "new.csv")
    low, high = (float(line.split(",")[1]) for line in applied.out.splitlines()[1:])
    assert low < 0 < high
    assert "only the face score counts" in applied.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("face_score,kin_1,genuine\n1,2,1\n1,high,0", "row 3, column kin_1"),
        ("face_score,kin_1,genuine\n,2,1", "row 2, column face_score"),
        ("face_score,kin_1,genuine\n1,2,maybe", "row 2, column genuine"),
        ("face_score,kin_1,genuine,relative_impostor\n1,2,1,1", "row 2, column relative_impostor"),
        ("face_score,genuine\n1,1", "no column of kin scores"),
        ("face_score,kin_1,genuine\n1,2,1", "needs 10 genuine rows"),
    ],
)
def test_a_bad_table_is_named_and_nothing_is_written(cli, tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    result = cli("boost", "fit", tmp_path / "bad.csv", "-o", tmp_path / "booster")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "bad.csv" in result.err
    assert message in result.err
    assert not (tmp_path / "booster").exists()


def test_apply_names_a_folder_with_no_fit(cli, tmp_path):
    assert "no booster.json" in cli("boost", "apply", tmp_path, "scores.csv").err


def test_evaluate_from_image_files(cli, sface, tmp_path):
    random = np.random.default_rng(0)
    for family in range(7007, 7077, 7):
        folder = tmp_path / f"train-faces/F{family}"
        for member in (1, 2):
            (folder / f"MID{member}").mkdir(parents=True)
            for photo in range(3):
                pixels = random.integers(256, size=(16, 16, 3), dtype=np.uint8)
                path = folder / f"MID{member}/P{family}{member}{photo}_face0.jpg"
                Image.fromarray(pixels).resize((64, 64)).save(path)
        (folder / "mid.csv").write_text("MID,1,2,Gender\n1,0,2,f\n2,2,0,f\n")
    options = "--model", "sface", "--splits", 1, "--json", "--figure", tmp_path / "roc.png"
    result = json.loads(cli("boost", "evaluate", tmp_path, *options).out)
    assert (result["families"], result["people"], result["trials"]["genuine"]) == (10, 20, 16)
    alone = {each["matcher"]: each for each in result["systems"] if each["fusion"] == "alone"}
    assert list(alone) == ["hog", "lbp", "sface"]
    assert result["trials"]["stranger"] == 16 * 6
    assert not any(point["supported"] for point in alone["hog"]["points"])
    assert Image.open(tmp_path / "roc.png").width > 1000
