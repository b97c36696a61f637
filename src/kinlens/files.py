"""Atomic writes, and the folder for files that can be made again."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write a file or a new folder at. It becomes `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".kinlens-", dir=path.parent))
    try:
        draft = scratch / path.name
        yield draft
        for file in [draft, *draft.rglob("*")]:
            if file.is_file():
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
        draft.replace(path)
    finally:
        shutil.rmtree(scratch)


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_digest(lines: Iterable[str]) -> str:
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:16]


def cache_dir() -> Path:
    """`KINLENS_CACHE`, or the user's cache folder. Private, as it can hold faces of data sets."""
    folder = Path(os.environ.get("KINLENS_CACHE") or platformdirs.user_cache_dir("kinlens"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
