"""From a photo to its aligned faces, whichever way up it lies."""

from dataclasses import replace

import numpy as np

from kinlens.arrays import Floats, Pixels
from kinlens.faces import aligner, geometry
from kinlens.faces.detection import Detection, Detector, DetectorName
from kinlens.faces.face import Face, measure_flaws
from kinlens.faces.photos import Photo, Source, read_photo
from kinlens.faces.regions import CROP_SIZE
from kinlens.faces.viola_jones import ViolaJones
from kinlens.faces.yunet import YuNet

WORKING_SIDE = 960
SUBJECT_SIDE = 1600
MOST_ROLL = 50
SURE_SCORE = 0.8  # below it, a detector also finds hands and foliage, which the aligner rejects
SURELY_UPRIGHT = 0.99


class FaceFinder:
    """Thread-safe."""

    def __init__(self, name: DetectorName = "viola-jones") -> None:
        self.name = name
        self.detector: Detector = YuNet() if name == "yunet" else ViolaJones()

    def find(self, source: Source) -> list[Face]:
        """Every face, from left to right."""
        photo = read_photo(source, WORKING_SIDE)
        turns, detections = self._detect_any_way_up(photo.pixels)
        smallest = min((geometry.face_size(each.landmarks) for each in detections), default=np.inf)
        if smallest < CROP_SIZE and photo.scale > 1:
            finer = read_photo(source, int(max(photo.pixels.shape) * CROP_SIZE / smallest))
            detections = [each.scaled(photo.scale / finer.scale) for each in detections]
            photo = finer
        pixels = _turned(photo.pixels, turns)
        faces = [self._cut(photo, pixels, turns, each) for each in detections]
        return sorted(faces, key=lambda face: (2 * face.box[0] + face.box[2], face.box[1]))

    def locate_subject(self, pixels: Pixels) -> tuple[Floats, bool]:
        """The landmarks in a data set's upright picture of one person, and whether we found them.

        A guess stands in for a missed face, so that every method is scored on the same pairs.
        """
        middle = np.array(pixels.shape[1::-1]) / 2
        found = self.detector.detect(pixels)
        best = max(
            found, key=lambda each: each.box[2] - np.hypot(*each.centre - middle), default=None
        )
        rough = best.landmarks if best else self.detector.guess(pixels)
        return aligner.refine(pixels, rough), bool(found)

    def cut_subject(self, source: Source) -> tuple[Pixels, Floats, bool]:
        """The aligned crop too, from a file."""
        pixels = read_photo(source, SUBJECT_SIDE).pixels
        landmarks, found = self.locate_subject(pixels)
        return geometry.align(pixels, landmarks), landmarks, found

    def _detect_any_way_up(self, pixels: Pixels) -> tuple[int, list[Detection]]:
        """The quarter turns that stand the photo upright, and the faces seen that way.

        Detectors fire on sideways faces too, with wrong landmarks, so finding a face proves
        nothing. The aligner says if it is upright, and only then do we stop turning.
        """
        best: tuple[float, int, list[Detection]] = (0, 0, [])
        for turns in (0, 1, 3, 2):
            turned = _turned(pixels, turns)
            checked = [_checked(turned, each) for each in self.detector.detect(turned)]
            checked = [(each, up) for each, up in checked if each.score > SURE_SCORE or up > 0.1]
            if not checked:
                continue
            found, upright = [each for each, _ in checked], np.array([up for _, up in checked])
            area = np.array([each.box[2:].prod() for each in found])
            if area[upright > SURELY_UPRIGHT].sum() > 0.5 * area.sum():
                return turns, found
            # A photo is most likely upright as it is, even with faces that the aligner doubts.
            weight = np.sqrt(area) @ (upright + 0.25 if turns == 0 else upright * (upright > 0.5))
            if weight > best[0]:
                best = (weight, turns, found)
        return best[1:]

    def _cut(self, photo: Photo, pixels: Pixels, turns: int, detection: Detection) -> Face:
        def in_photo(points: Floats) -> Floats:
            return geometry.unturn(points, turns, pixels.shape) * photo.scale

        landmarks = aligner.refine(pixels, detection.landmarks, looks=1)  # `_checked` took one
        crop = geometry.align(pixels, landmarks)
        corners = np.array([detection.box[:2], detection.box[:2] + detection.box[2:]])
        corners = in_photo(corners.clip(0, np.array(pixels.shape[1::-1]) - 1)).round()
        x, y, width, height = map(int, (*corners.min(axis=0), *np.ptp(corners, axis=0)))
        landmarks = in_photo(landmarks)
        flaws = measure_flaws(crop, landmarks)
        return Face((x, y, width, height), landmarks, detection.score, crop, flaws, photo.digest)


def _turned(pixels: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, turns))


def _checked(pixels: Pixels, detection: Detection) -> tuple[Detection, float]:
    """The detection after one look by the aligner, and the probability that it is upright."""
    if abs(geometry.roll_of(detection.landmarks)) > MOST_ROLL:
        return detection, 0.0
    landmarks, upright = aligner.look(pixels, detection.landmarks)
    if upright >= aligner.TRUSTED:
        detection = replace(detection, landmarks=landmarks)
    return detection, upright
