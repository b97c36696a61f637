"""A model folder, checked and ready to use."""

from pathlib import Path

from kinlens.errors import ModelError
from kinlens.faces.face import Face
from kinlens.faces.finder import FaceFinder
from kinlens.faces.photos import Source
from kinlens.files import sha256_of, short_digest
from kinlens.models.card import ModelCard
from kinlens.models.encoder import Encoder


class Model(Encoder):
    """Vectors of two models can be compared only if their `fingerprint` is the same."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = card = ModelCard.read(folder)
        for name, sha256 in card.files.items():
            if not (folder / name).is_file():
                raise ModelError(f"{folder / name}: this file of the model is missing")
            if sha256_of(folder / name) != sha256:
                raise ModelError(f"{folder / name}: damaged (wrong SHA-256)")
        self.name = card.name
        self.calibration = card.calibration
        shaping = card.model_dump_json(include={"detector", "preprocessing", "files"})
        self.fingerprint = short_digest([shaping])
        super().__init__(folder, card.preprocessing, is_cosine="pair.onnx" not in card.files)
        self.finder = FaceFinder(card.detector)  # meanwhile, the face network loads

    def find_faces(self, source: Source) -> list[Face]:
        """Every face in a photo, from left to right."""
        return self.finder.find(source)
