"""The figures of a model's card: python experiments/measure_model.py DATA MODEL

All on test families, with nothing fitted but the thresholds of `kinlens evaluate`.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from detection import annotated_eyes, face_at
from matplotlib.figure import Figure

import kinlens
from kinlens.arrays import Bools, Floats, Ints
from kinlens.datasets import read_dataset
from kinlens.datasets.cache import dataset_faces, dataset_vectors
from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.pedigree import SEXES
from kinlens.errors import PhotoError
from kinlens.evaluation import evaluate_model
from kinlens.evaluation.plots import plot_reliability
from kinlens.evidence import Subject, find_subject, weigh, weigh_trio
from kinlens.evidence.resemblance import PARTS, resemblance
from kinlens.faces.face import Face, measure_flaws
from kinlens.learning import trials
from kinlens.learning.augment import at_size
from kinlens.models.card import ErrorRates
from kinlens.relations import KINDS, SPOUSE
from kinlens.runtime.threads import in_parallel
from kinlens.scores import rates
from kinlens.scores.intervals import interval


class People:
    """A data set's faces as `weigh` takes them, from the cache."""

    def __init__(self, data: KinDataset, model: kinlens.Model) -> None:
        self.data, self.model = data, model
        self.faces = dataset_faces(data.paths, model.finder)
        self.flaws, self.vectors = self.faces.flaws, dataset_vectors(model, data.paths)

    def face(self, row: int) -> Face:
        landmarks, crop, source = self.faces.landmarks, self.faces.crops, self.data.source_of
        return Face((0, 0, 0, 0), landmarks[row], 1, crop[row], self.flaws[row], str(source[row]))

    def subject(self, rows: Ints) -> Subject:
        vectors = self.vectors[rows]
        identity = None if vectors.identity is None else vectors.identity.mean(axis=0)
        return Subject(tuple(map(self.face, rows)), self.model.pool(vectors.kin), identity)

    def ratios(self, sides: Sequence[Sequence[Ints]]) -> Floats:
        groups = ([self.subject(rows) for rows in group] for group in zip(*sides, strict=True))
        judge = weigh if len(sides) == 2 else weigh_trio
        return np.array([judge(*group, self.model).log10_lr for group in groups])  # type: ignore[operator]


def figures(log10_lr: Floats, kin: Bools) -> dict[str, float]:
    return {
        "pairs": len(kin),
        "auc": rates.auc(log10_lr, kin),
        "accuracy": rates.accuracy(log10_lr, kin),
        "cllr": rates.cllr(log10_lr, kin),
    }


def show(title: str, found: object) -> None:
    rounded = json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 4))
    print(f"{title}: {rounded}", flush=True)


def from_the_files(data: KinDataset, model: kinlens.Model) -> tuple[Floats, Bools]:
    """What `verify` says of the cross-photo pairs. A refusal counts as a ratio of 1."""
    assert data.official_pairs
    pairs = data.official_pairs
    pairs = pairs[data.source_of[pairs.a] != data.source_of[pairs.b]]

    def find(row: int) -> Subject | None:
        try:
            return find_subject(data.paths[row], model)
        except PhotoError:
            return None

    rows = np.union1d(pairs.a, pairs.b)
    found = dict(zip(rows, in_parallel(find, rows), strict=True))
    sides = [(found[a], found[b]) for a, b in zip(pairs.a, pairs.b, strict=True)]
    ratios = np.array([weigh(a, b, model).log10_lr if a and b else 0 for a, b in sides])
    spread = interval(lambda r: rates.auc(ratios[r], pairs.kin[r]), data.family_of[pairs.a])
    refused = sum(not (a and b) for a, b in sides)
    show("One photo each", figures(ratios, pairs.kin) | {"refused": refused})
    show("  AUC interval", list(map(float, spread)))
    kinds = np.array([KINDS[name] for name in pairs.relation])
    sexes = np.array(["".join(sorted(SEXES[name])) for name in pairs.relation])
    for labels in (np.where(kinds == "grandparent", kinds, pairs.relation), sexes):
        for label in np.unique(labels):
            show(f"  {label}", figures(ratios[labels == label], pairs.kin[labels == label]))
    return ratios, pairs.kin


def five_photos(people: People, rng: np.random.Generator) -> tuple[Floats, Bools]:
    data = people.data
    kin = [(link.a, link.b) for link in trials.links_in(data, "test") if link.is_blood]
    kin = [pair for pair in kin if min(len(data.pictures_of[person]) for person in pair) >= 5]
    drawn = trials.draw(data, kin, [trials.strangers_like(data, kin, rng)], 1500, rng, photos=(5,))
    assert drawn
    full = np.flatnonzero([len(rows) == 5 for rows in drawn.sides[0]])
    ratios = people.ratios([[side[row] for row in full] for side in drawn.sides])
    show("Five photos each", figures(ratios, drawn.kin[full]))
    return ratios, drawn.kin[full]


def trios(people: People) -> tuple[Floats, Bools]:
    listed, source = people.data.official_trios, people.data.source_of
    assert listed
    apart = (source[[listed.father, listed.mother]] != source[listed.child]).all(axis=0)
    sides = [rows[apart, None] for rows in (listed.father, listed.mother, listed.child)]
    ratios = people.ratios([list(side) for side in sides])
    show("Trios", figures(ratios, listed.kin[apart]))
    return ratios, listed.kin[apart]


def spouses(people: People, links: Sequence[trials.Link], rng: np.random.Generator) -> None:
    parents = [(link.a, link.b) for link in links if KINDS.get(link.relation) == "parent"]
    couples = [(link.a, link.b) for link in links if link.relation == SPOUSE]
    for shared in (False, True):
        if drawn := trials.draw(people.data, parents, [couples], 2000, rng, shared=shared):
            ratios = people.ratios(drawn.sides)
            shares = shares_passing(ratios[~drawn.kin], ratios[drawn.kin])
            show(f"{people.data.name}, {len(couples)} couples, one photograph {shared}", shares)


def family_photos(source: Path, model: kinlens.Model) -> None:
    """Couples, and parents and children, in TSKinFace's uncropped photographs."""

    def ratios(photo: tuple[Path, list[Floats]]) -> list[float]:
        faces = model.find_faces(photo[0])
        found = [face_at(eyes, faces) for eyes in photo[1][:3]]
        if not all(found):
            return []
        father, mother, child = (Subject.of([face], model) for face in found if face)
        pairs = ((father, mother), (father, child), (mother, child))
        return [weigh(*pair, model).log10_lr for pair in pairs]

    table = np.array([row for row in in_parallel(ratios, annotated_eyes(source).items()) if row])
    show(f"TSKinFace, {len(table)} photographs", shares_passing(table[:, 0], table[:, 1:]))


def shares_passing(couples: Floats, parent_child: Floats) -> dict[str, float]:
    return {
        f"{who} at {ratio}": float(np.mean(log10_lr >= np.log10(ratio)))
        for ratio in (10, 3)
        for who, log10_lr in (("spouses", couples), ("parent-child", parent_child))
    }


def same_person(people: People, rng: np.random.Generator) -> None:
    data, identity, rule = (
        people.data,
        people.vectors.identity,
        people.model.calibration.same_person,
    )
    if identity is None or rule is None:
        return
    if (pairs := data.official_pairs) and not data.links:
        cosines = (identity[pairs.a] * identity[pairs.b]).sum(axis=1)
        show(f"Same person, {data.name}", rates.accuracy(cosines, pairs.kin, rule.threshold))
        return
    kin = [(link.a, link.b) for link in trials.links_in(data, "test") if link.is_blood]
    twice = [(person, person) for person in range(len(data.people))]
    for name, others in (("relatives", kin), ("strangers", trials.strangers_like(data, kin, rng))):
        drawn = trials.draw(data, twice, [others], 10_000, rng)
        assert drawn
        passing = np.prod(identity[drawn.firsts()], axis=0).sum(axis=1) > rule.threshold
        shares = {"same person": passing[drawn.kin].mean(), name: passing[~drawn.kin].mean()}
        show(f"Called the same person, {data.name}", shares)


def worn_faces(people: People, rng: np.random.Generator) -> None:
    drawn = trials.tuning_pairs(people.data, "test", rng, count=250)

    def worn(row: int) -> Subject:
        crop, landmarks = at_size(people.faces.crops[row], 28), people.faces.landmarks[row] / 3.7
        face = Face((0, 0, 0, 0), landmarks, 1, crop, measure_flaws(crop, landmarks), str(row))
        return Subject.of([face], people.model)

    pairs = zip(*drawn.firsts(), strict=True)
    ratios = np.array([weigh(worn(a), worn(b), people.model).log10_lr for a, b in pairs])
    for title, values in (("As they are", people.ratios(drawn.sides)), ("At 28 pixels", ratios)):
        found = ErrorRates.measure("", values, drawn.kin).model_dump(exclude={"measured_on"})
        show(title, found | {"mean |log10 LR|": np.abs(values).mean()})


def occlusion(people: People, rng: np.random.Generator) -> None:
    """Does covering a part in grey cost what `resemblance`, which blurs, says that it adds?"""
    model, masks = people.model, np.array(list(PARTS.values()))[..., None]
    drawn = trials.tuning_pairs(people.data, "test", rng, count=70)
    shares, drops = [], []
    for a, b in people.faces.crops[np.transpose(drawn.firsts())[drawn.kin]]:
        shares.append(list(resemblance(a, b, model).values()))
        first, second = (model.encode(np.array([*np.where(masks, 128, c), c])).kin for c in (a, b))
        scores = (model.compare(first, second[-1:]) + model.compare(second, first[-1:]))[:, 0] / 2
        drops.append(scores[-1] - scores[:-1])
    ranked = np.take_along_axis(np.array(drops), np.argsort(shares, axis=1), axis=1)
    found = {
        "pairs": len(drops),
        "correlation": np.corrcoef(np.ravel(shares), np.ravel(drops))[0, 1],
        "top part costs most": np.mean(ranked.argmax(axis=1) == len(PARTS) - 1),
    }
    show("Occlusion", found)


def main(
    data: Path, model: str, plot: Path | None = None, card: bool = False, quick: bool = False
) -> None:
    """--card writes the error rates into model.json. --quick stops after the single photos."""
    loaded, rng = kinlens.load_model(model), np.random.default_rng(0)
    validation = read_dataset(data / "FIW-aligned")
    curves = {"one photo each": from_the_files(validation, loaded)}
    error_rates = ErrorRates.measure("192 unseen families (FIW)", *curves["one photo each"])
    show("Verdicts", error_rates.model_dump())
    if card:
        loaded.card.model_copy(update={"error_rates": error_rates}).write(loaded.folder)
    for name in ("KinFaceW-I", "KinFaceW-II", "KinFace_V2", "TSKinFace")[: 2 if quick else None]:
        result = evaluate_model(read_dataset(data / name), loaded, resamples=0)
        assert result.colour_baseline
        colour = result.colour_baseline.accuracy
        show(name, {"accuracy": result.accuracy, "auc": result.auc, "colour": colour})
    if quick:
        return
    people = People(validation, loaded)
    curves |= {"five photos each": five_photos(people, rng), "trios": trios(people)}
    same_person(people, rng)
    worn_faces(people, rng)
    occlusion(people, rng)
    fiw, tskinface = read_dataset(data / "FIW"), read_dataset(data / "TSKinFace")
    spouses(People(fiw, loaded), trials.links_in(fiw, "test"), rng)
    spouses(People(tskinface, loaded), tskinface.links, rng)
    family_photos(data / "TSKinFace/TSKinFace_source", loaded)
    if not any(family.startswith("LFW/") for family in loaded.card.families):
        same_person(People(read_dataset(data / "LFW"), loaded), rng)
    if plot:
        figure = Figure(figsize=(4.6, 4.4), layout="constrained")
        axes = figure.add_subplot(title=loaded.name)
        for label, curve in curves.items():
            plot_reliability(axes, *curve, label)
        figure.savefig(plot, dpi=80)


if __name__ == "__main__":
    typer.run(main)
