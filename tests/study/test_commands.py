import csv
import json
from types import SimpleNamespace

from kinlens.study.folder import open_study
from kinlens.study.store import Store


def test_new_takes_its_options(cli, colours, finder, tmp_path, monkeypatch):
    monkeypatch.setattr("kinlens.datasets.read_dataset", lambda folder: colours)
    monkeypatch.setattr("kinlens.models.load_model", lambda name: SimpleNamespace(finder=finder))
    result = cli("study", "new", "set", tmp_path / "s", "--pairs", 4, "--trials", 3, "--seed", 7)
    study = open_study(tmp_path / "s")
    assert (len(study.design.pairs), study.settings.trials, study.design.seed) == (8, 3, 7)
    assert "not to be redistributed" in result.out
    assert "fewer kin pairs than the rest" in result.err


def test_a_study_and_its_export_give_one_analysis(cli, study, csv_file, tmp_path):
    assert cli("study", "analyze", study.folder).err.endswith("no responses yet\n")
    store = Store(study)
    for number in range(3):
        store.enrol(f"p{number}", "female", 25)
        for trial in range(1, 6):
            pair = study.design.pairs[store.visit(f"p{number}").trial.pair]
            store.answer(f"p{number}", trial, pair.is_kin, False, 1000)
    assert cli("study", "forget", study.folder, "p1").code == 0

    exported = csv_file(cli("study", "export", study.folder).out)
    options = ("--by", "Age, familiar", "--json")
    direct = json.loads(cli("study", "analyze", study.folder, *options).out)
    assert direct == json.loads(cli("study", "analyze", exported, *options).out)
    last = direct["groups"][-1]
    assert (last["level"], last["n"], last["accuracy"]) == ("<30+no", 10, 1)
    assert "100.00%" in cli("study", "analyze", exported, "--report", tmp_path / "report").out
    assert (tmp_path / "report/groups.png").is_file()
    listed = csv.DictReader(cli("study", "export", study.folder, "--participants").out.splitlines())
    assert [(row["participant"], len(row["code"])) for row in listed] == [("p0", 8), ("p2", 8)]


def test_a_folder_that_is_no_study_is_one_line(cli, tmp_path):
    result = cli("study", "serve", tmp_path)
    assert (result.code, result.err) == (
        1,
        f"error: {tmp_path}: not a study, as it has no design.json\n",
    )
