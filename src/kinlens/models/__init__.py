"""Models: folders of weights that turn faces into vectors and compare them."""

from kinlens.arrays import Vectors
from kinlens.models.catalogue import load_model
from kinlens.models.model import Model

__all__ = ["Model", "Vectors", "load_model"]
