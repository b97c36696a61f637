"""Calibrating an encoder on the tuning families, against the people whom users really compare."""

from dataclasses import dataclass, fields
from typing import Any, get_args

import numpy as np
from sklearn.cluster import KMeans

from kinlens.arrays import Floats, Ints, Vectors, batches
from kinlens.faces import geometry
from kinlens.faces.face import LEAST_SIZE, measure_flaws
from kinlens.learning import trials as sampling
from kinlens.learning.augment import at_size
from kinlens.learning.corpus import Corpus
from kinlens.learning.trials import Trials
from kinlens.models.card import ErrorRates
from kinlens.models.encoder import Encoder
from kinlens.progress import track
from kinlens.relations import KINDS, Kind
from kinlens.runtime.threads import in_parallel
from kinlens.scores.calibration import Backgrounds, Calibration, Conditions, Curve, SamePerson
from kinlens.scores.calibration_fit import fit_curve

TRIALS = 4000
PHOTO_COUNTS = (1, 2, 3, 5, 8)
BACKGROUND_FACES = 2000
MOST_BACKGROUNDS = 16
USUAL_SHARE = 0.7
PEOPLE_A_BACKGROUND = 50  # a centre is stored, so it must be nobody's face
FEWEST_IN_LAWS = 10  # fewer should not carry half the weight of the non-kin
RELATIVES_PASSING = 0.02
QUANTILES = np.linspace(0.0025, 0.9975, 200)


@dataclass(frozen=True)
class Cell:
    """Trials under one condition. `worn` lists the sides that get small or blurred copies."""

    trials: Trials | None
    weight: float = 1.0
    kind: Kind | None = None
    shared: bool = False
    worn: tuple[int, ...] = ()


class Calibrator:
    def __init__(self, encoder: Encoder, corpus: Corpus, rng: np.random.Generator) -> None:
        self._encoder, self._corpus, self._data, self._rng = encoder, corpus, corpus.data, rng
        self._rows = np.flatnonzero(self._data.part_of == "tune")
        self._clean, self._worn = self._encode(wear=False), self._encode(wear=True)
        self._plain = sampling.tuning_pairs(self._data, "tune", rng)
        self._backgrounds = self._find_backgrounds()

    def calibration(self) -> Calibration:
        data, rng = self._data, self._rng
        links = sampling.links_in(data, "tune")
        kin = [(link.a, link.b) for link in links if link.is_blood]
        by_marriage = [(link.a, link.b) for link in links if not link.is_blood]
        non_kin = [sampling.strangers_like(data, kin, rng), by_marriage]
        single = sampling.draw(data, kin, non_kin, TRIALS, rng) or self._plain
        cells = [
            Cell(single),
            Cell(single, 0.3, worn=(0,)),
            Cell(single, 0.3, worn=(0, 1)),
            Cell(sampling.draw(data, kin, non_kin, 2 * TRIALS, rng, photos=PHOTO_COUNTS)),
            Cell(sampling.draw(data, kin, [by_marriage], TRIALS, rng, shared=True), shared=True),
        ]
        for kind in get_args(Kind):
            of_kind = [(link.a, link.b) for link in links if KINDS.get(link.relation) == kind]
            drawn = sampling.draw(data, of_kind, non_kin, TRIALS // 2, rng, photos=(1, 1, 1, 3))
            cells.append(Cell(drawn, 0.5, kind))
        people = len({person for pair in kin for person in pair})
        pair = self._fit(cells, people)
        scores, _ = self._score(Cell(single))
        kin_scores, non_kin_scores = (
            np.quantile(scores[rows], QUANTILES).round(5).tolist()
            for rows in (single.kin, ~single.kin)
        )
        return Calibration(
            pair=pair,
            trio=self._trio_curve(pair),
            same_person=self._same_person(),
            backgrounds=self._backgrounds,
            kin_scores=kin_scores,
            non_kin_scores=non_kin_scores,
        )

    def error_rates(self, calibration: Calibration) -> ErrorRates:
        scores, conditions = self._score(Cell(self._plain))
        ratios = calibration.log10_lr(scores, Conditions(**conditions))
        return ErrorRates.measure("the families that it was calibrated on", ratios, self._plain.kin)

    def _find_backgrounds(self) -> Backgrounds:
        """From one picture a person of the families that were fitted."""
        with_kin = [link.a for link in self._data.links] + [link.b for link in self._data.links]
        rows = self._rng.permutation(self._corpus.rows("fit"))
        people, firsts = np.unique(self._data.person_of[rows], return_index=True)
        rows = self._rng.permutation(rows[firsts[np.isin(people, with_kin)]])[:BACKGROUND_FACES]
        crops = (self._corpus.crops[block] for block in batches(rows, 64))
        kin = Vectors.join(list(in_parallel(self._encoder.encode, crops))).kin
        count = np.clip(len(kin) // PEOPLE_A_BACKGROUND, 1, MOST_BACKGROUNDS)
        centres = KMeans(count, n_init=4, random_state=0).fit(kin).cluster_centers_
        found = Backgrounds(centres=centres.astype(float).round(4).tolist())
        a, b = self._clean[0].kin[np.searchsorted(self._rows, self._plain.firsts())]
        usual = np.quantile(found.likeness(a, b)[self._plain.kin], USUAL_SHARE)
        return Backgrounds(centres=found.centres, usual=float(usual))

    def _trio_curve(self, pair: Curve) -> Curve | None:
        trios = sampling.trios_in(self._data, "tune")
        by_marriage = sampling.trios_by_marriage(self._data, "tune")
        others = [sampling.strangers_like(self._data, trios, self._rng)]
        others += [by_marriage] if len(by_marriage) >= FEWEST_IN_LAWS else []
        cells = [
            Cell(sampling.draw(self._data, trios, others, TRIALS, self._rng, photos=photos))
            for photos in ((1,), PHOTO_COUNTS)
        ]
        if not cells[0].trials:
            return None
        # Couples seldom share a photograph with an unrelated child, so that effect is the pairs'.
        return self._fit(cells, len({person for trio in trios for person in trio}), like=pair)

    def _same_person(self) -> SamePerson | None:
        data, identity = self._data, self._clean[0].identity
        twice = [(person, person) for person in np.unique(data.person_of[self._rows])]
        kin = [(link.a, link.b) for link in sampling.links_in(data, "tune") if link.is_blood]
        if identity is None or not (drawn := sampling.draw(data, twice, [kin], 10_000, self._rng)):
            return None
        a, b = (identity[np.searchsorted(self._rows, side)] for side in drawn.firsts())
        cosines = np.einsum("ij,ij->i", a, b)
        threshold = float(np.quantile(cosines[~drawn.kin], 1 - RELATIVES_PASSING))
        return SamePerson(
            threshold=threshold,
            relatives_passing=float(np.mean(cosines[~drawn.kin] > threshold)),
            same_person_passing=float(np.mean(cosines[drawn.kin] > threshold)),
        )

    def _fit(self, cells: list[Cell], independent: int, like: Curve | None = None) -> Curve:
        drawn = [(cell, cell.trials) for cell in cells if cell.trials]
        scores, conditions = zip(*(self._score(cell) for cell, _ in drawn), strict=True)
        joined = {
            f.name: np.concatenate([c[f.name] for c in conditions]) for f in fields(Conditions)
        }
        kin = np.concatenate([trials.kin for _, trials in drawn])
        weights = np.concatenate([trials.weights * cell.weight for cell, trials in drawn])
        # Sharing a rare background is a condition like the others, and no evidence in itself.
        for level in np.unique(levels := np.digitize(joined["common_ground"], (1e-9, 0.5)))[1:]:
            related, unrelated = ((levels == level) & side for side in (kin, ~kin))
            if related.any() and unrelated.any():
                weights[unrelated] *= weights[related].sum() / weights[unrelated].sum()
        return fit_curve(
            np.concatenate(scores), kin, weights, Conditions(**joined), independent, like
        )

    def _score(self, cell: Cell) -> tuple[Floats, dict[str, Any]]:
        """The last person against the mean of the others, as `evidence` does it."""
        assert cell.trials
        pooled = [
            self._pooled(side, self._worn if number in cell.worn else self._clean)
            for number, side in enumerate(cell.trials.sides)
        ]
        (*elders, last), flaws, counts = zip(*pooled, strict=True)
        scores = np.mean([self._encoder.compare_pairs(elder, last) for elder in elders], axis=0)
        common = [self._backgrounds.common_ground(elder, last) for elder in elders]
        return scores.astype(float), {
            "common_ground": np.mean(common, axis=0),
            "photos_a": np.mean(counts[:-1], axis=0),
            "photos_b": counts[-1],
            "flaws_a": np.mean(flaws[:-1], axis=0),
            "flaws_b": flaws[-1],
            "shared": np.full(len(scores), float(cell.shared)),
            "kind": np.full(len(scores), cell.kind or ""),
        }

    def _pooled(self, side: list[Ints], faces: tuple[Vectors, Floats]) -> tuple[Floats, ...]:
        vectors, flaws = faces
        groups = [np.searchsorted(self._rows, pictures) for pictures in side]
        return (
            np.array([self._encoder.pool(vectors.kin[group]) for group in groups]),
            np.array([flaws[group].mean(axis=0) for group in groups]),
            np.array([len(group) for group in groups], dtype=float),
        )

    def _encode(self, wear: bool) -> tuple[Vectors, Floats]:
        """The tuning faces, or copies that are small, or as blurred as if enlarged from small."""
        landmarks = self._corpus.column(lambda faces: faces.landmarks)[self._rows]
        sizes = np.exp(self._rng.uniform(np.log(LEAST_SIZE * 0.7), np.log(64), len(self._rows)))
        is_small = wear & (sizes >= LEAST_SIZE) & (self._rng.random(len(sizes)) < 0.6)
        for index in np.flatnonzero(is_small):
            landmarks[index] *= min(sizes[index] / geometry.face_size(landmarks[index]), 1)

        def encode(indices: Ints) -> tuple[Vectors, Floats]:
            crops = self._corpus.crops[self._rows[indices]]
            if wear:
                crops = np.array(list(map(at_size, crops, sizes[indices])))
            flaws = np.array(list(map(measure_flaws, crops, landmarks[indices])))
            return self._encoder.encode(crops), flaws

        blocks = batches(np.arange(len(self._rows)), 64)
        done = list(track(in_parallel(encode, blocks), "Calibrating", len(blocks)))
        return Vectors.join([v for v, _ in done]), np.concatenate([flaws for _, flaws in done])
