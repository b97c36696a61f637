"""Data sets file some photographs twice, under two names. Find those."""

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from kinlens.arrays import Ints, Pixels
from kinlens.datasets import KinDataset
from kinlens.faces.copies import copies_among
from kinlens.progress import track
from kinlens.rows import StoredRows


def merge_copies(dataset: KinDataset, crops: Pixels | StoredRows, used: Ints) -> KinDataset:
    """The data set with one source for all copies of a photograph, among the `used` pictures."""
    sources = DisjointSet(picture.source for picture in dataset.pictures)
    for person in track(np.unique(dataset.person_of[used]), "Looking for copies"):
        own = dataset.pictures_of[person]
        for pair in own[np.argwhere(copies_among(crops[own], crops[own]))]:
            sources.merge(*(dataset.pictures[picture].source for picture in pair))
    pictures = tuple(replace(each, source=sources[each.source]) for each in dataset.pictures)
    return replace(dataset, pictures=pictures)
