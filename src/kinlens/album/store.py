"""The album's one file: opening it, transactions, and the model that it is tied to."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock, Timeout

from kinlens.album.errors import AlbumError
from kinlens.progress import log

if TYPE_CHECKING:
    from kinlens.models import Model
    from kinlens.models.catalogue import ModelChoice

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"KINL")
PATIENCE = 600  # seconds to wait for another writer's transaction
LARGEST_ID = 2**63 - 1

Database = sqlite3.Connection
Value = TypeVar("Value")


class Album:
    """An album file. Threads and processes may share it: each operation has its own connection.

    `model` is the one for a new album. An existing album keeps its own, and refuses another.
    """

    def __init__(
        self, path: Path | str, model: "ModelChoice" = "auto", *, create: bool = False
    ) -> None:
        self.path = Path(path)
        self._uri = f"{self.path.absolute().as_uri()}?mode=rw"
        self._cache: dict[str, tuple[Any, Any]] = {}
        self._cache_lock = threading.RLock()
        if self.path.is_dir():
            raise AlbumError(f"{self.path}: a folder, but an album is a file, such as family.album")
        if not self.path.exists():
            if not create:
                raise AlbumError(f"{self.path}: no such album; make it with `kinlens album add`")
            model = load_model(model)  # first, so that a wrong name leaves no file
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        self._check_format(model)
        if model != "auto":
            with self.reading() as db:
                self._checked(load_model(model), db)

    @contextmanager
    def connect(self) -> Iterator[Database]:
        """A connection outside any transaction."""
        try:
            with closing(
                sqlite3.connect(self._uri, uri=True, timeout=PATIENCE, isolation_level=None)
            ) as db:
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                yield db
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            cause = "not an album" if error.sqlite_errorname == "SQLITE_NOTADB" else error
            raise AlbumError(f"{self.path}: {cause}") from error

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """One consistent view."""
        with self.connect() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All of it is written, or none.

        The journal is SQLite's plain one, not a write-ahead log: the album stays one file, and
        it opens on a full disk or a network share.
        """
        with self.connect() as db:
            # Readers are locked out once changes spill from the cache, so give it room.
            db.executescript("PRAGMA cache_size = -262144; BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    @contextmanager
    def indexing(self) -> Iterator[None]:
        """One long job at a time. The system frees the lock if the process dies."""
        real = self.path.resolve()
        lock = FileLock(real.with_name(f".{real.name}.lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.info("%s: waiting for another run to finish indexing", self.path)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @property
    def model(self) -> "Model":
        with self.reading() as db:
            return self.model_in(db)

    @property
    def model_name(self) -> str:
        with self.reading() as db:
            return get_meta(db, "model")

    @property
    def finished(self) -> bool:
        """False while indexing runs, and after it was stopped."""
        with self.reading() as db:
            return get_meta(db, "grouped") != 0

    def model_in(self, db: Database) -> "Model":
        """The model of the vectors that `db` sees, loaded on first use."""
        source = get_meta(db, "model_source")
        return self.cached(db, "fingerprint", lambda: self._checked(load_model(source), db))

    def cached(self, db: Database, key: str, make: Callable[[], Value]) -> Value:
        """What `make` gave, for as long as `key` has the same value in the album."""
        return self.remembered(key, get_meta(db, key), make)

    def remembered(self, key: str, version: object, make: Callable[[], Value]) -> Value:
        with self._cache_lock:
            if key not in self._cache or self._cache[key][0] != version:
                self._cache.pop(key, None)
                self._cache[key] = (version, make())
            return self._cache[key][1]

    def _check_format(self, model: "ModelChoice") -> None:
        with self.reading() as db:
            empty = _is_empty(db)
        if empty:
            self._initialise(load_model(model))
        with self.reading() as db:
            if one(db, "PRAGMA application_id") != APPLICATION_ID:
                raise AlbumError(f"{self.path}: not an album")
            if (version := one(db, "PRAGMA user_version")) > FORMAT_VERSION:
                raise AlbumError(
                    f"{self.path}: album format {version} is newer than the {FORMAT_VERSION} "
                    "that this kinlens reads; upgrade kinlens"
                )

    def _initialise(self, model: "Model") -> None:
        with self.writing() as db:
            if not _is_empty(db):  # another process came first
                return
            for statement in _statements(files(__package__).joinpath("schema.sql").read_text()):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            record_model(db, model)

    def _checked(self, model: "Model", db: Database) -> "Model":
        if model.fingerprint != get_meta(db, "fingerprint"):
            ours = get_meta(db, "model")
            built = f"another version of {ours}" if ours == model.name else ours
            raise AlbumError(
                f"{self.path}: built with {built}; to move it to {model.name}, run "
                f"`kinlens album reencode {self.path} --model {model_source(model)}`"
            )
        return model


def load_model(choice: "ModelChoice") -> "Model":
    """Imported late: most commands on an album need no model."""
    from kinlens import models

    return models.load_model(choice)


def model_source(model: "Model") -> str:
    """What `load_model` needs to find this model again, from any working folder."""
    from kinlens.runtime.network import WEIGHTS

    folder = model.folder.resolve()
    return folder.name if folder.parent == WEIGHTS.resolve() else str(folder)


def record_model(db: Database, model: "Model") -> None:
    set_meta(db, model=model.name, model_source=model_source(model), fingerprint=model.fingerprint)


def get_meta(db: Database, key: str) -> Any:
    return one(db, "SELECT value FROM meta WHERE key = ?", key)


def set_meta(db: Database, **values: Any) -> None:
    db.executemany("REPLACE INTO meta VALUES (?, ?)", values.items())


def bump(db: Database, key: str) -> None:
    db.execute("UPDATE meta SET value = value + 1 WHERE key = ?", (key,))


def one(db: Database, query: str, *values: Any) -> Any:
    """The first value of the first row, or None."""
    return next(iter(column(db, query, *values)), None)


def column(db: Database, query: str, *values: Any) -> list[Any]:
    return [row[0] for row in db.execute(query, values)]


# Any number of ids as one parameter: `f"... WHERE id IN {LISTED}", listed(ids)`.
LISTED = "(SELECT value FROM json_each(?))"


def listed(ids: Iterable[Any]) -> str:
    return json.dumps([int(each) for each in ids])


def page(offset: int, limit: int | None) -> str:
    most = LARGEST_ID if limit is None else limit
    return "LIMIT {:d} OFFSET {:d}".format(*(min(max(n, 0), LARGEST_ID) for n in (most, offset)))


def shown(path: bytes | str | Path) -> str:
    """A path as valid text, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def _is_empty(db: Database) -> bool:
    return not one(db, "SELECT count(*) FROM sqlite_master")


def _statements(script: str) -> Iterator[str]:
    """`executescript` would end the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
