"""The settings of `kinlens train`. The defaults are the paper's, as docs/paper.md reads it."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from kinlens.errors import TrainingError, first_problem
from kinlens.faces.detection import DetectorName
from kinlens.faces.regions import Region

Share = Annotated[float, Field(ge=0, lt=1)]
Sizes = Annotated[tuple[Annotated[int, Field(ge=2, le=8192)], ...], Field(min_length=1)]
Stacked = Literal["fcdbn", "cdbn", "dbn", "sdae"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Pretraining(Section):
    """For each layer of the paper's encoders. `most_faces` shortens an epoch."""

    first_stage: Sizes = (1024, 512, 512)
    second_stage: Sizes = (1536, 1024, 512)
    epochs: NonNegativeInt = 10
    most_faces: PositiveInt | None = None
    batch: PositiveInt = 128
    rate: PositiveFloat = 0.003
    upper_rate: PositiveFloat = 0.03
    momentum: Share = 0.8
    weight_decay: NonNegativeFloat = 2e-4
    contraction: NonNegativeFloat = 0.1
    filters: PositiveInt = 6
    filter_codes: bool = True
    filter_rate: PositiveFloat = 3e-4
    filter_decay: NonNegativeFloat = 0.01
    input_dropout: Share = 0.2
    dropout: Share = 0.5


class Contrastive(Section):
    """Training the encoder with labels. With no steps, the paper's encoders stay frozen."""

    steps: NonNegativeInt | None = None
    rate: PositiveFloat = 0.002
    weight_decay: NonNegativeFloat = 0.05
    temperature: PositiveFloat = 0.1
    families: PositiveInt = 48
    identities: NonNegativeInt = 40
    same_person: NonNegativeFloat = 1.0
    input_dropout: Share = 0.2
    dropout: Share = 0.5
    teacher: str | None = None
    teacher_weight: NonNegativeFloat = 15.0


class Network(Section):
    """An ArcFace-style ONNX `file`: on disk, or in a `repository` of the hub."""

    file: str
    repository: str | None = None
    mean: float = 127.5
    std: PositiveFloat = 127.5
    taps: tuple[PositiveInt, ...] = ()


class Head(Section):
    components: PositiveInt = 384
    size: PositiveInt = 128
    ridge: PositiveFloat = 1.5
    emphasis: PositiveFloat = 0.75
    likeness: NonNegativeFloat = 0.65
    same_person: NonNegativeFloat = 0.5


class Settings(Section):
    name: str | None = None
    description: str | None = None
    licence: str = "The terms of the data that it was trained on"
    encoder: Literal[Stacked, "compact", "sface", "onnx"] = "fcdbn"
    detector: DetectorName | None = None
    regions: Annotated[tuple[Region, ...], Field(min_length=1)] = ("face", "t", "not-t")
    seed: NonNegativeInt = 0
    classifier_steps: PositiveInt = 600
    pretraining: Pretraining = Pretraining()
    contrastive: Contrastive = Contrastive()
    head: Head = Head()
    network: Network | None = None


def read_settings(path: Path | None = None, **overrides: Any) -> Settings:
    """From a TOML file, then from those `overrides` that are not None."""
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
        settings = Settings(**fields | {k: v for k, v in overrides.items() if v is not None})
    except ValidationError as error:
        raise TrainingError(f"{path or 'settings'}: {first_problem(error)}") from error
    except ValueError as error:
        raise TrainingError(f"{path}: not TOML in UTF-8: {error}") from error
    if (settings.encoder == "onnx") != bool(settings.network):
        raise TrainingError(f'{path or "settings"}: encoder = "onnx" and [network] go together')
    if path and (network := settings.network) and not network.repository:
        beside = network.model_copy(update={"file": str(path.parent / network.file)})
        return settings.model_copy(update={"network": beside})
    return settings
