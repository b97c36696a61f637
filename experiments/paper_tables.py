"""The paper's Tables IV and V and Fig. 8 and 9: python experiments/paper_tables.py DATA FIGURES

Every arm is frozen, as in the paper, and has the same short schedule.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from matplotlib.figure import Figure

from kinlens.arrays import Floats, batches
from kinlens.datasets import read_dataset
from kinlens.datasets.cache import dataset_faces
from kinlens.errors import TrainingError
from kinlens.evaluation import Evaluation, accuracy_gain, evaluate_vectors, make_protocol
from kinlens.evaluation.plots import plot_roc
from kinlens.faces.finder import FaceFinder
from kinlens.faces.regions import REGIONS, region_vectors
from kinlens.learning.corpus import read_corpus
from kinlens.learning.kvrl_training import pretrain
from kinlens.learning.run import Run
from kinlens.learning.settings import Pretraining, Settings
from kinlens.relations import PAPER_RELATIONS

SCHEDULE = {"epochs": 4, "most_faces": 4096}
RATE_FACTORS = (1 / 3, 1, 3, 6)
ENCODERS = ("sdae", "dbn", "cdbn", "fcdbn")
SETS = {"KinFaceW-I": "KinFaceW-I", "KinFaceW-II": "KinFaceW-II", "UB": "KinFace_V2"}
SETS["FIW"] = "FIW-aligned"


class Bench:
    def __init__(self, data: Path) -> None:
        finder, tests = FaceFinder(), [data / "FIW", data / "FIW-aligned"]
        self.corpus = read_corpus([data / "FIW", data / "LFW"], finder, keep_out=tests)
        self.sets = {name: read_dataset(data / folder) for name, folder in SETS.items()}
        self.protocols = {name: make_protocol(each, "paper") for name, each in self.sets.items()}
        self.sets["tune"] = fiw = self.corpus.sets[0]
        others = {person.family for person in fiw.people if person.part != "tune"}
        self.protocols["tune"] = make_protocol(fiw, "paper", leave_out=sorted(others))
        self.crops = {name: dataset_faces(d.paths, finder).crops for name, d in self.sets.items()}

    def run(
        self, settings: Settings, sets: list[str], refits: tuple[str, ...] = ("nn",)
    ) -> dict[tuple[str, str], Evaluation]:
        network, _ = pretrain(Run(settings.seed), self.corpus, settings)
        results = {}
        for name in sets:
            protocol, crops = self.protocols[name], self.crops[name]
            vectors: Floats = np.zeros((len(crops), network.centre.num_features), np.float32)
            with torch.no_grad():
                for rows in batches(np.union1d(protocol.pairs.a, protocol.pairs.b), 512):
                    faces = torch.as_tensor(region_vectors(crops[rows], settings.regions))
                    vectors[rows] = network(faces)[0]
            for refit in refits:
                results[name, refit] = evaluate_vectors(protocol, vectors, refit=refit, resamples=0)  # type: ignore[arg-type]
        return results


def arm(encoder: str, factor: float, filters: int = 6, **changes: Any) -> Settings:
    usual = Pretraining()
    rates = {"rate": usual.rate * factor, "upper_rate": usual.upper_rate * factor}
    codes = {"filter_codes": changes.pop("filter_codes", True), "filters": filters}
    pretraining = Pretraining.model_validate(SCHEDULE | rates | codes)
    return Settings.model_validate({"encoder": encoder, "pretraining": pretraining, **changes})


def accuracy(result: Evaluation) -> float:
    """Across photographs, where the set allows it."""
    return 100 * (result.cross_photo or result).accuracy


def tuning_accuracy(bench: Bench, settings: Settings) -> float:
    try:
        return accuracy(bench.run(settings, ["tune"])["tune", "nn"])
    except TrainingError:  # it diverged
        return np.nan


def gain(better: Evaluation, baseline: Evaluation) -> str:
    middle, low, high = (100 * value for value in accuracy_gain(better.scored, baseline.scored))
    return f"{middle:+.1f} ({low:+.1f} to {high:+.1f})"


def row(*cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def main(data: Path, figures: Path) -> None:
    bench, factors, results = Bench(data), {}, {}
    for encoder in ENCODERS:
        tried = [tuning_accuracy(bench, arm(encoder, factor)) for factor in RATE_FACTORS]
        factors[encoder] = RATE_FACTORS[np.nanargmax(tried)]
        row(f"{encoder}, tuning families, by rate", *tried)
    row("Table IV", *SETS)
    for encoder in ENCODERS:
        refits = ("nn", "svm") if encoder == "fcdbn" else ("nn",)
        results[encoder] = bench.run(arm(encoder, factors[encoder]), list(SETS), refits)
        for refit in refits:
            row(f"{encoder}, {refit}", *(accuracy(results[encoder][name, refit]) for name in SETS))
    for better, baseline in (("cdbn", "dbn"), ("fcdbn", "cdbn")):
        gains = (gain(results[better][n, "nn"], results[baseline][n, "nn"]) for n in SETS)
        row(f"{better} over {baseline}", *gains)
    best, factor = results["fcdbn"], factors["fcdbn"]
    for title, changes in (("no 1-D filters", {"filter_codes": False}), ("seed 1", {"seed": 1})):
        other = bench.run(arm("fcdbn", factor, **changes), list(SETS))
        row(f"fcdbn over {title}", *(gain(best[n, "nn"], other[n, "nn"]) for n in SETS))
    for name in SETS:
        shown = {e: results[e][name, "nn"].cross_photo or results[e][name, "nn"] for e in ENCODERS}
        listed = shown["fcdbn"].by_relation
        relations = [each for each in PAPER_RELATIONS if each in listed] or list(listed)
        row(f"Table V, {name}", *relations)
        for encoder, result in shown.items():
            row(encoder, *(100 * result.by_relation[each].accuracy for each in relations))

    def on_fiw(**changes: Any) -> float:
        return accuracy(bench.run(arm("fcdbn", factor, **changes), ["FIW"])["FIW", "nn"])

    by_filters = {count: on_fiw(filters=count) for count in range(1, 11)}
    row("Filters 1 to 10", *by_filters.values())
    choices = {"face": ("face",), "three": Settings().regions, "all five": REGIONS}
    by_regions = {title: on_fiw(regions=regions) for title, regions in choices.items()}
    row("Face, three regions, all five", *by_regions.values())

    figure = Figure(figsize=(10.5, 6.4), layout="constrained")
    *curves, filters, regions = figure.subplots(2, 3).flat
    for axes, name in zip(curves, SETS, strict=True):
        scored = {encoder: results[encoder][name, "nn"].scored for encoder in ENCODERS}
        plot_roc(axes, {e: (s.scores, s.protocol.pairs.kin) for e, s in scored.items()})
        axes.set_title(f"Fig. 8: {name}")
    filters.plot(list(by_filters), list(by_filters.values()), "o-")
    filters.set(title="Fig. 9a: filters, on FIW", ylabel="Accuracy, %", ylim=(50, 62))
    regions.bar(list(by_regions), list(by_regions.values()))
    regions.set(title="Fig. 9b: regions, on FIW", ylabel="Accuracy, %", ylim=(50, 62))
    figure.savefig(figures / "paper.png", dpi=85)


if __name__ == "__main__":
    typer.run(main)
