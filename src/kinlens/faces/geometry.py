"""Similarity transforms between a photo and the aligned face, as 2x3 matrices."""

import cv2
import numpy as np

from kinlens.arrays import Floats, Pixels
from kinlens.faces.regions import CROP_SIZE

# ArcFace's template on a 112x112 crop: the eyes, the nose tip, the corners of the mouth.
TEMPLATE = np.array(
    [
        [38.2946, 51.6963],
        [73.5318, 51.5014],
        [56.0252, 71.7366],
        [41.5493, 92.3655],
        [70.7299, 92.2041],
    ]
)
EYE_DISTANCE = 35.24


def similarity(factor: complex, shift: complex) -> Floats:
    """The matrix of z -> factor * z + shift, for points written as x + iy."""
    return np.array(
        [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]]
    )


def fit_similarity(points: Floats, targets: Floats) -> Floats:
    """The least-squares turn, scale and shift from `points` to `targets`.

    >>> apply(fit_similarity(TEMPLATE, 2 * TEMPLATE + 1), np.array([[3.0, 4.0]])).round(6)
    array([[7., 9.]])
    """
    z, w = points @ (1, 1j), targets @ (1, 1j)
    centred = z - z.mean()
    factor = np.vdot(centred, w) / max(np.vdot(centred, centred).real, 1e-9)
    return similarity(factor, w.mean() - factor * z.mean())


def apply(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:, :2].T + matrix[:, 2]


def invert(matrix: Floats) -> Floats:
    return cv2.invertAffineTransform(matrix)  # type: ignore[return-value]


def scale_of(matrix: Floats) -> float:
    return float(np.hypot(*matrix[:, 0]))


def face_size(landmarks: Floats) -> float:
    """How many pixels of the photo the side of the aligned crop spans."""
    return CROP_SIZE * scale_of(fit_similarity(TEMPLATE, landmarks))


def roll_of(landmarks: Floats) -> float:
    """The sideways tilt of the head, in degrees."""
    cosine, sine = fit_similarity(TEMPLATE, landmarks)[:, 0]
    return float(np.degrees(np.arctan2(sine, cosine)))


def template_in(size: int, fill: float = 1.0) -> Floats:
    """The template in a square window, of whose side the aligned crop spans the share `fill`."""
    return (TEMPLATE - CROP_SIZE / 2) * (size * fill / CROP_SIZE) + size / 2


def box_around(landmarks: Floats) -> Floats:
    """(x, y, width, height) of a head with these landmarks, brow to chin."""
    centre = apply(fit_similarity(TEMPLATE, landmarks), np.array([56.0, 61.0]))
    extent = face_size(landmarks) * np.array([0.7, 0.92])
    return np.concatenate([centre - extent / 2, extent])


def warp(pixels: Pixels, matrix: Floats, size: int) -> Pixels:
    """The square that `matrix` maps the photo to, black outside the photo."""
    if (scale := scale_of(matrix)) < 0.7:
        # Bilinear sampling would alias, so average the part that is needed down first.
        corners = apply(invert(matrix), np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]) * size)
        left, top = np.maximum(corners.min(axis=0), 0).astype(int)
        right, bottom = np.maximum(corners.max(axis=0) + 2, 0).astype(int)
        part = pixels[top:bottom, left:right]
        if min(part.shape[:2]) * scale >= 2:
            pixels = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
            origin = np.array([left, top]) + 0.5 / scale - 0.5
            matrix = np.column_stack([matrix[:, :2] / scale, apply(matrix, origin)])
    return cv2.warpAffine(pixels, matrix, (size, size))  # type: ignore[return-value]


def align(pixels: Pixels, landmarks: Floats) -> Pixels:
    return warp(pixels, fit_similarity(landmarks, TEMPLATE), CROP_SIZE)


def resized(pixels: Pixels, factor: float) -> Pixels:
    size = _size_at(pixels, factor)
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, size, interpolation=method)  # type: ignore[return-value]


def sketched(pixels: Pixels, factor: float) -> Pixels:
    """Like `resized`, for a detector: a little rougher, in a quarter of the time."""
    size = _size_at(pixels, factor)
    while pixels.shape[0] >= 2 * size[1] and pixels.shape[1] >= 2 * size[0]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))  # type: ignore[assignment]
    return cv2.resize(pixels, size)  # type: ignore[return-value]


def _size_at(pixels: Pixels, factor: float) -> tuple[int, int]:
    height, width = pixels.shape[:2]
    return max(round(width * factor), 1), max(round(height * factor), 1)


def unturn(points: Floats, turns: int, shape: tuple[int, ...]) -> Floats:
    """Where points of `np.rot90(pixels, turns)`, whose shape is given, lie in `pixels`."""
    height, width = shape[:2]
    for _ in range(turns):
        points = np.stack([height - 1 - points[..., 1], points[..., 0]], axis=-1)
        height, width = width, height
    return points
