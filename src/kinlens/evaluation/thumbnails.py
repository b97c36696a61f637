"""Tiny copies of whole image files: enough for colour and for duplicates, and no detector."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.color import rgb2lab

from kinlens.arrays import Floats, Pixels
from kinlens.datasets.dataset import KinDataset
from kinlens.evaluation.protocols import Protocol
from kinlens.evaluation.scoring import Scored, thresholded
from kinlens.faces.photos import read_photo
from kinlens.progress import track

SIDE = 24


def read_thumbnails(paths: Sequence[Path]) -> Pixels:
    thumbnails = np.empty((len(paths), SIDE, SIDE, 3), dtype=np.uint8)
    for index, path in enumerate(track(paths, "Reading colours", len(paths))):
        image = Image.fromarray(read_photo(path, 4 * SIDE).pixels)
        thumbnails[index] = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BOX))
    return thumbnails


def mean_colours(thumbnails: Pixels) -> Floats:
    """Two numbers for each image: a* and b* of its mean colour, in CIELAB."""
    return rgb2lab(thumbnails.mean(axis=(1, 2)) / 255)[:, 1:]


def colour_scores(protocol: Protocol, colours: Floats) -> Scored:
    """Call two images kin when their mean colours are close."""
    distance = np.linalg.norm(colours[protocol.pairs.a] - colours[protocol.pairs.b], axis=1)
    return thresholded("mean colour", protocol, -distance)


def colour_baseline(dataset: KinDataset, protocol: Protocol) -> Scored:
    used = np.union1d(protocol.pairs.a, protocol.pairs.b)
    colours = np.zeros((len(dataset.pictures), 2))
    colours[used] = mean_colours(read_thumbnails([dataset.paths[index] for index in used]))
    return colour_scores(protocol, colours)
