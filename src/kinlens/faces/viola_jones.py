"""The paper's detector. It gives only boxes, so the aligner checks each and finds landmarks."""

import threading

import cv2
import numpy as np

from kinlens.arrays import Floats, Pixels
from kinlens.faces import aligner, geometry
from kinlens.faces.detection import Detection, without_overlaps

CASCADE = "haarcascade_frontalface_alt2.xml"
SIDE = 1024
LEAST_SCORE = 0.99
FILLS_FRAME = 0.8  # a face this large leaves no room for another


class ViolaJones(threading.local):  # a cascade cannot be shared between threads
    _cascade: "cv2.CascadeClassifier | None" = None

    def detect(self, pixels: Pixels) -> list[Detection]:
        # The cascade needs a margin, so it misses a face that fills the frame.
        whole = self._check(pixels, self.guess(pixels))
        if whole and geometry.face_size(whole.landmarks) > FILLS_FRAME * max(pixels.shape[:2]):
            return [whole]
        checked = [whole, *(self._check(pixels, rough) for rough in self._propose(pixels))]
        return without_overlaps(each for each in checked if each)

    def guess(self, pixels: Pixels) -> Floats:
        height, width = pixels.shape[:2]
        side = min(height, width)
        rough = geometry.template_in(side, fill=1.1) + np.array([width - side, height - side]) / 2
        return aligner.look(pixels, rough)[0]

    def _propose(self, pixels: Pixels) -> list[Floats]:
        if self._cascade is None:
            self._cascade = cv2.CascadeClassifier(cv2.data.haarcascades + CASCADE)  # type: ignore[attr-defined]
        factor = min(SIDE / max(pixels.shape[:2]), 1)
        grey = cv2.cvtColor(geometry.resized(pixels, factor), cv2.COLOR_RGB2GRAY)
        # Loose settings: the aligner throws out what is no face.
        boxes = self._cascade.detectMultiScale(grey, 1.15, minNeighbors=1, minSize=(24, 24))
        return [
            (geometry.template_in(side, fill=1.15) + np.array([x, y - 0.05 * side])) / factor
            for x, y, side, _ in sorted(map(tuple, boxes))
        ]

    def _check(self, pixels: Pixels, rough: Floats) -> Detection | None:
        landmarks, score = aligner.look(pixels, rough)
        if score > 0.1:
            landmarks, score = aligner.look(pixels, landmarks)
        if score < LEAST_SCORE:
            return None
        return Detection(geometry.box_around(landmarks), landmarks, score)
