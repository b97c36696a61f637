"""Moving an album to another model."""

from typing import TYPE_CHECKING

import numpy as np

from kinlens.album.crops import expand
from kinlens.album.indexing import OnProgress, Progress, finish
from kinlens.album.pools import pack_vectors, settle
from kinlens.album.store import (
    LISTED,
    Album,
    column,
    get_meta,
    listed,
    load_model,
    record_model,
    set_meta,
)
from kinlens.arrays import batches
from kinlens.runtime.threads import in_parallel

if TYPE_CHECKING:
    from kinlens.models import Model
    from kinlens.models.catalogue import ModelChoice

ENCODE_BATCH = 32


def reencode(album: Album, model: "ModelChoice", progress: OnProgress = lambda _: None) -> None:
    """Move the album to another model, from the crops that it holds. The photos are not needed.

    Names, corrections and the tree stay. If it is interrupted, the album keeps its old model.
    """
    model = load_model(model)
    with album.indexing(), album.connect() as db:
        if get_meta(db, "fingerprint") == model.fingerprint:
            record_model(db, model)  # its folder may have moved
            return
        faces = np.array(column(db, "SELECT id FROM faces"))
        query = f"SELECT face, jpeg FROM crops WHERE face IN {LISTED}"
        crops = (
            db.execute(query, (listed(ids),)).fetchall() for ids in batches(faces, ENCODE_BATCH)
        )

        def encode(rows: list[tuple[int, bytes]]) -> list[tuple[bytes, bytes, int]]:
            vectors = model.encode(np.stack([expand(jpeg) for _, jpeg in rows]))
            return [(*pair, row[0]) for pair, row in zip(pack_vectors(vectors), rows, strict=True)]

        encoded = []
        for rows in in_parallel(encode, filter(None, crops)):
            encoded += rows
            progress(Progress("encoding", len(encoded), len(faces)))
        _switch_model(album, model, encoded)
        finish(album, progress, whole=True)


def _switch_model(album: Album, model: "Model", encoded: list[tuple[bytes, bytes, int]]) -> None:
    with album.writing() as db:
        db.executemany("UPDATE vectors SET kin = ?, identity = ? WHERE face = ?", encoded)
        # Another detector finds other faces, so the next `add` looks at these files again.
        db.execute(
            "UPDATE files SET stamp = '' "
            "WHERE photo IN (SELECT id FROM photos WHERE detector != ?)",
            (model.finder.name,),
        )
        db.execute("DELETE FROM pools")
        db.execute("INSERT OR IGNORE INTO stale SELECT id FROM people")
        record_model(db, model)
        set_meta(db, grouped=False)
        settle(album, db)
