"""Adding photos to the album, showing them and forgetting them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import StringConstraints

from kinlens import album as albums
from kinlens.album import AlbumInfo, Forgotten, Skipped
from kinlens.album.indexing import existing_paths
from kinlens.web.api.parameters import Limit, Offset, PathId
from kinlens.web.indexer import Indexing
from kinlens.web.uploads import jpeg
from kinlens.web.workspace import Here, TheAlbum

SHOWN_SIDE = 1200

router = APIRouter(tags=["Photos"])
TypedPath = Annotated[str, StringConstraints(max_length=4096, pattern=r"^[^\x00]*[^\x00\s\"']")]


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/album")
def album_info(album: TheAlbum) -> AlbumInfo:
    return albums.album_info(album)


@router.post("/indexing", status_code=202)
def add_photos(
    workspace: Here, paths: Annotated[Sequence[TypedPath], Body(embed=True)] = ()
) -> Indexing:
    """Start adding folders or photos of this computer. With none, finish an interrupted job."""
    # File managers put quotes round a copied path.
    found = existing_paths(Path(path.strip().strip("\"'")) for path in paths)
    workspace.indexer.start(workspace.ensure_album().path, found)
    return workspace.indexer.state


@router.get("/indexing")
def indexing_progress(workspace: Here) -> Indexing:
    return workspace.indexer.state


@router.delete("/indexing", status_code=204)
def stop_adding(workspace: Here) -> None:
    """Read no more files, and group the faces found so far."""
    workspace.indexer.stop()


@router.get("/skipped")
def list_skipped(album: TheAlbum, offset: Offset = 0, limit: Limit = 100) -> list[Skipped]:
    """The files that could not be read, and why."""
    return albums.list_skipped(album, offset, limit)


@router.delete("/missing")
def forget_missing_photos(album: TheAlbum) -> Forgotten:
    """Remove the photos that have no file left, and their faces."""
    return albums.forget(album, missing=True)


@router.get("/faces/{face}/thumbnail", response_class=Jpeg)
def face_thumbnail(album: TheAlbum, face: PathId) -> Jpeg:
    return Jpeg(albums.thumbnail(album, face))


@router.get("/faces/{face}/photo", response_class=Jpeg)
def whole_photo(album: TheAlbum, face: PathId) -> Jpeg:
    """The photo that a face is from, reduced, if its file is still as it was indexed."""
    return Jpeg(jpeg(albums.open_photo(album, face, SHOWN_SIDE // 2).pixels, SHOWN_SIDE))


@router.delete("/faces/{face}/photo")
def forget_photo(album: TheAlbum, face: PathId) -> Forgotten:
    """Remove a face's photo and all its faces from the album. The file is not touched."""
    return albums.forget(album, photos_with=[face])
