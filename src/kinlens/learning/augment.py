"""Changes to an aligned face that leave it the same face."""

import cv2
import numpy as np

from kinlens.arrays import Pixels
from kinlens.faces import geometry
from kinlens.faces.regions import CROP_SIZE


def augment(crops: Pixels, rng: np.random.Generator) -> Pixels:
    """Mirror, misalign, blur, relight and discolour each face at random."""
    return np.array([_varied(crop, rng) for crop in crops])


def at_size(crop: Pixels, size: float) -> Pixels:
    """The face as it would look had it spanned `size` pixels."""
    small = geometry.resized(crop, size / CROP_SIZE)
    return cv2.resize(small, (CROP_SIZE, CROP_SIZE))  # type: ignore[return-value]


def _varied(crop: Pixels, rng: np.random.Generator) -> Pixels:
    mirror, blur, grey, patch = rng.random(4) < (0.5, 0.2, 0.25, 0.25)
    zoom, angle, right, down, gamma = rng.normal(0, (0.035, 0.04, 1.5, 1.5, 0.25))
    factor, middle = np.exp(complex(zoom, angle)), CROP_SIZE / 2 * (1 + 1j)
    matrix = geometry.similarity(factor, middle * (1 - factor) + complex(right, down))
    if mirror:
        matrix[0] = (0, 0, CROP_SIZE - 1) - matrix[0]
    face = geometry.warp(crop, matrix, CROP_SIZE)
    if blur:
        face = at_size(face, rng.uniform(32, 64))
    # Light and colour are what two faces of one photograph share, so they must not be learnt.
    tones = np.linspace(0, 1, 256)[:, None, None] ** np.exp(gamma) * rng.uniform(215, 255, 3)
    image = cv2.LUT(face, tones.astype(np.uint8))
    if grey:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if patch:
        left, top, width, height = rng.integers((8, 16, 12, 12), (88, 100, 36, 36))
        image[top : top + height, left : left + width] = rng.integers(256)
    return image  # type: ignore[return-value]
