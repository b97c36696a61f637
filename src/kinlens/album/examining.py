"""All the work on one file. It knows nothing of the album, so any thread or machine can do it."""

import os
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from kinlens.album.boxes import Box
from kinlens.album.crops import compress
from kinlens.album.pools import pack, pack_vectors
from kinlens.album.store import shown
from kinlens.album.xmp import Tags, read_tags, sidecars
from kinlens.errors import PhotoError
from kinlens.files import sha256_of

if TYPE_CHECKING:
    from kinlens.models import Model


@dataclass(frozen=True)
class FoundFace:
    """A face in the form that the album stores."""

    box: Box
    flaws: bytes
    jpeg: bytes
    kin: bytes
    identity: bytes


@dataclass(frozen=True)
class Findings:
    """`faces` is None for known content, and `digest` for a file that could not be read at all."""

    path: Path
    digest: str | None
    faces: list[FoundFace] | None = None
    tags: Tags = field(default_factory=Tags)
    error: str | None = None


def stamp_of(path: str) -> str:
    """Differs after any write to the photo or its sidecar, even one that keeps the file's date."""
    parts = []
    # Most photos have no sidecar, and asking costs less than a `stat` that raises.
    for file in (path, *(each for each in sidecars(path) if os.access(each, os.F_OK))):
        with suppress(OSError):
            status = os.stat(file)  # noqa: PTH116 (a Path for each would double an idle run)
            parts.append(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return ";".join(parts) or "unreadable"


def sizes_in(stamp: str) -> set[int]:
    """The part of a stamp that is the same on every machine that holds the files."""
    return {int(part.split()[0]) for part in stamp.split(";") if part != "unreadable"}


def readable_sizes(path: str) -> set[int]:
    """Of the photo and its sidecars."""
    sizes = set()
    for file in (path, *sidecars(path)):
        with suppress(OSError):
            if os.access(file, os.R_OK):
                sizes.add(Path(file).stat().st_size)
    return sizes


def examine(path: Path, model: "Model", known: Container[str] = ()) -> Findings:
    """Read, detect and encode, unless the content's digest is `known`. Never raises on a file."""
    try:
        if not path.is_file():
            return Findings(path, None, error="not a file that can be read")
        digest = sha256_of(path)
    except OSError as error:
        return Findings(path, None, error=error.strerror)
    try:
        faces = None if digest in known else _encode(path, model)
    except PhotoError as error:
        return Findings(path, digest, error=shown(str(error).removeprefix(f"{path}: ")))
    try:
        return Findings(path, digest, faces, read_tags(path))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return Findings(path, digest, faces)


def _encode(path: Path, model: "Model") -> list[FoundFace]:
    faces = [face for face in model.find_faces(path) if not face.too_small]
    if not faces:
        return []
    vectors = pack_vectors(model.encode(np.stack([face.crop for face in faces])))
    return [
        FoundFace(face.box, pack(face.flaws), compress(face.crop), *packed)
        for face, packed in zip(faces, vectors, strict=True)
    ]
