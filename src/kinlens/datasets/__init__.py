"""Kinship data sets: one reader a layout, all giving one `KinDataset`."""

from kinlens.datasets.dataset import KinDataset
from kinlens.datasets.layouts import read_dataset

__all__ = ["KinDataset", "read_dataset"]
