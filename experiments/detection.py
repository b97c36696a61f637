"""How many annotated faces each detector finds: python experiments/detection.py DATA"""

import time
from collections import defaultdict
from pathlib import Path
from typing import get_args

import numpy as np
import typer

from kinlens.arrays import Floats
from kinlens.faces.detection import DetectorName
from kinlens.faces.face import Face
from kinlens.faces.finder import FaceFinder
from kinlens.faces.photos import read_photo

TURNED_EVERY = 10


def annotated_eyes(source: Path) -> dict[Path, list[Floats]]:
    """For each photo, the eyes of the father, the mother and the child."""
    eyes = defaultdict(list)
    for listing in sorted(source.glob("*_information/*_Eye_combine.txt")):
        rows = filter(None, map(str.split, listing.read_text().splitlines()))
        for name, _role, *numbers in sorted(rows, key=lambda row: "FMSD".index(row[1])):
            eyes[source / name.replace("\\", "/")].append(np.array(numbers, float).reshape(2, 2))
    return eyes


def face_at(eyes: Floats, faces: list[Face]) -> Face | None:
    """The nearest face whose box holds the point between these eyes."""
    middle = eyes.mean(axis=0)
    holding = [
        f
        for f in faces
        if ((offset := middle - f.box[:2]) >= 0).all() and (offset <= f.box[2:]).all()
    ]
    return min(holding, key=lambda face: np.abs(face.landmarks[:2] - eyes).sum(), default=None)


def main(data: Path, every: int = 1) -> None:
    photos = list(annotated_eyes(data / "TSKinFace/TSKinFace_source").items())[::every]
    for name in get_args(DetectorName):
        finder, errors, annotated, boxes, seconds, alike = FaceFinder(name), [], 0, 0, 0.0, []
        for number, (path, people) in enumerate(photos):
            start = time.process_time()
            faces = finder.find(path)
            seconds += time.process_time() - start
            annotated, boxes = annotated + len(people), boxes + len(faces)
            for eyes in people:
                if face := face_at(eyes, faces):
                    miss = np.linalg.norm(face.landmarks[:2] - eyes, axis=1).mean()
                    errors.append(miss / np.linalg.norm(eyes[0] - eyes[1]))
            if number % TURNED_EVERY == 0:
                pixels = read_photo(path).pixels
                crops = [
                    sorted(face.crop.tobytes() for face in finder.find(np.rot90(pixels, turns)))
                    for turns in range(4)
                ]
                alike += [turned == crops[0] for turned in crops[1:]]
        print(
            f"{name}: found {len(errors) / annotated:.1%} of {annotated} faces, "
            f"{boxes - len(errors)} other boxes, median eye error {np.median(errors):.1%} of the "
            f"eye distance, {1000 * seconds / len(photos):.0f} ms a photo, "
            f"identical crops for {sum(alike)} of {len(alike)} turned copies"
        )


if __name__ == "__main__":
    typer.run(main)
