"""model.json: everything about a model but its weights."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from kinlens.arrays import Bools, Floats, Pixels
from kinlens.errors import ModelError, first_problem
from kinlens.faces.detection import DetectorName
from kinlens.faces.regions import Region, face_pixels, region_vectors
from kinlens.files import write_atomically
from kinlens.models.backbone import BackboneSpec
from kinlens.scores import rates
from kinlens.scores.calibration import TELLING_LOG10_LR, Calibration

FORMAT_VERSION = 1
CARD_FILE = "model.json"
FileName = Literal["encoder.onnx", "pair.onnx", "backbone.onnx"]


class GreyRegions(BaseModel, frozen=True, extra="forbid"):
    regions: tuple[Region, ...]

    def __call__(self, crops: Pixels) -> Floats:
        return region_vectors(crops, self.regions)


class ColourFace(BaseModel, frozen=True, extra="forbid"):
    size: Annotated[int, Field(ge=16, le=112)]

    def __call__(self, crops: Pixels) -> Floats:
        return face_pixels(crops, self.size)


class ErrorRates(BaseModel, frozen=True):
    """On pairs from different photographs, one photo a side. Verdicts may be inconclusive."""

    measured_on: str
    auc: float
    cllr: float
    kin_called_kin: float
    kin_called_unrelated: float
    unrelated_called_kin: float
    unrelated_called_unrelated: float

    @classmethod
    def measure(cls, on: str, log10_lr: Floats, kin: Bools) -> "ErrorRates":
        called_kin, called_unrelated = log10_lr >= TELLING_LOG10_LR, log10_lr <= -TELLING_LOG10_LR
        return cls(
            measured_on=on,
            auc=rates.auc(log10_lr, kin),
            cllr=rates.cllr(log10_lr, kin),
            kin_called_kin=called_kin[kin].mean(),
            kin_called_unrelated=called_unrelated[kin].mean(),
            unrelated_called_kin=called_kin[~kin].mean(),
            unrelated_called_unrelated=called_unrelated[~kin].mean(),
        )


class ModelCard(BaseModel, frozen=True):
    """`files` maps names to SHA-256, and `trained_on` data sets to their terms."""

    format_version: int = FORMAT_VERSION
    name: str
    description: str
    licence: str
    detector: DetectorName
    preprocessing: GreyRegions | ColourFace | BackboneSpec
    files: dict[FileName, str]
    calibration: Calibration
    error_rates: ErrorRates
    trained_on: dict[str, str]
    families: list[str]

    @classmethod
    def read(cls, folder: Path) -> "ModelCard":
        path = folder / CARD_FILE
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields["format_version"]) != FORMAT_VERSION:
                raise ModelError(f"{path}: format {version} needs a newer kinlens")
            return cls.model_validate(fields)
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        except ValidationError as error:
            raise ModelError(f"{path}: damaged: {first_problem(error)}") from error
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path}: damaged, or not a kinlens model card") from error

    def write(self, folder: Path) -> None:
        write_atomically(folder / CARD_FILE, self.model_dump_json(indent=1) + "\n")
