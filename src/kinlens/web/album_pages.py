"""The album's pages, and the parts of them that scripts fetch."""

from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from kinlens import album as albums
from kinlens.album import Album, NotInAlbumError, Person
from kinlens.album.people import name_key
from kinlens.web.api.parameters import Id, PathId
from kinlens.web.api.photos import SHOWN_SIDE, TypedPath
from kinlens.web.folders import open_folder, starting_places
from kinlens.web.uploads import full_size, inline_jpeg
from kinlens.web.views import PageNumber, Pager, show
from kinlens.web.workspace import Here, TheAlbum

TILES = 48
SHORT_LIST = 12
FAMILY_ROW = 10
SKIPPED = 50

router = APIRouter(include_in_schema=False)


@router.get("/people")
def people(workspace: Here, album: TheAlbum, q: str = "", page: PageNumber = 1) -> HTMLResponse:
    info = albums.album_info(album)
    matches = _matching(album, q) if q.strip() else None
    pager = Pager(page, TILES, info.people if matches is None else len(matches))
    if matches is None:
        shown = albums.list_people(album, pager.offset, TILES)
    else:
        shown = matches[pager.offset :][:TILES]
    return show(workspace, "people", info=info, people=shown, pager=pager, q=q.strip())


@router.get("/people/{number}")
def person(workspace: Here, album: TheAlbum, number: PathId, page: PageNumber = 1) -> HTMLResponse:
    who = albums.get_person(album, number)
    pager = Pager(page, 2 * SHORT_LIST, who.faces)
    namesakes = albums.list_people(album, matching=who.name) if who.name else []
    return show(
        workspace,
        "person",
        person=who,
        pager=pager,
        faces=albums.list_faces(album, number, pager.offset, pager.size),
        companions=_companions(album, who),
        namesakes=[each for each in namesakes if each.name == who.name and each != who][:3],
        unnamed=albums.list_people(album, albums.album_info(album).named, 1) if who.name else [],
        search=albums.search_person(album, number, SHORT_LIST),
    )


@router.get("/faces/{number}")
def photo(workspace: Here, album: TheAlbum, number: PathId) -> HTMLResponse:
    face, picture, size = albums.get_face(album, number), None, None
    with suppress(NotInAlbumError):
        found = albums.open_photo(album, number, SHOWN_SIDE // 2)
        picture = inline_jpeg(found.pixels, SHOWN_SIDE)
        size = full_size(found)
    return show(
        workspace,
        "photo",
        face=face,
        name=Path(face.path).name,
        picture=picture,
        size=size,
        everyone=albums.faces_beside(album, number),
    )


@router.get("/families")
def families(workspace: Here, album: TheAlbum, page: PageNumber = 1) -> HTMLResponse:
    current = workspace.refresh_families(album)
    pager = Pager(page, SHORT_LIST, albums.count_families(album))
    found = albums.list_families(album, pager.offset, pager.size, members=FAMILY_ROW, update=False)
    return show(workspace, "families", families=found, pager=pager, current=current)


@router.get("/families/{number}")
def family(workspace: Here, album: TheAlbum, number: PathId, page: PageNumber = 1) -> HTMLResponse:
    pager = Pager(page, TILES, albums.get_family(album, number, limit=0).size)
    found = albums.get_family(album, number, pager.offset, TILES)
    return show(workspace, "family", family=found, pager=pager)


@router.get("/tree")
def tree(workspace: Here) -> HTMLResponse:
    album = workspace.album
    known = albums.get_tree(album) if album else albums.Tree([], [], {})
    return show(workspace, "tree", tree=known)


@router.get("/photos")
def photos(workspace: Here, page: PageNumber = 1) -> HTMLResponse:
    album = workspace.album
    info = albums.album_info(album) if album else None
    pager = Pager(page, SKIPPED, info.skipped if info else 0)
    skipped = albums.list_skipped(album, pager.offset, SKIPPED) if album else []
    return show(workspace, "photos", info=info, skipped=skipped, pager=pager)


@router.get("/parts/suggestions")
def suggestions(workspace: Here, album: TheAlbum) -> HTMLResponse:
    return show(workspace, "parts/suggestions", suggestions=albums.list_suggestions(album, 6))


@router.get("/parts/places/{number}")
def places(workspace: Here, album: TheAlbum, number: PathId) -> HTMLResponse:
    return show(workspace, "parts/places", places=albums.suggest_places(album, number, 3))


@router.get("/parts/progress")
def progress(workspace: Here) -> HTMLResponse:
    return show(workspace, "parts/progress")


@router.post("/parts/folders")  # not a GET, so that the Origin is checked
def folders(workspace: Here, path: TypedPath | None = None) -> HTMLResponse:
    starts = starting_places()
    return show(
        workspace, "parts/folders", folder=open_folder(Path(path or starts[0])), places=starts
    )


@router.get("/parts/people")
def people_to_pick(
    workspace: Here, album: TheAlbum, about: Id, q: str = "", tree: bool = False
) -> HTMLResponse:
    """Whom a person might be merged with or, with `tree`, related to."""
    records = []
    if tree:
        known = albums.get_tree(album)
        faceless = (each for each in known.individuals if each.id not in known.people)
        records = [each for each in faceless if name_key(q) in name_key(each.name)][:TILES]
    if q.strip():
        groups = {"In the album": _matching(album, q)[:TILES]}
    else:
        alike = albums.search_person(album, about, SHORT_LIST).matches
        beside = _companions(album, albums.get_person(album, about)) if tree else []
        groups = {
            "Photographed together": beside,
            "Most alike": [albums.get_person(album, each.person) for each in alike],
            "Named, or often photographed": albums.list_people(album, limit=TILES),
        }
    return show(workspace, "parts/people", groups=groups, records=records, about=about)


def _matching(album: Album, words: str) -> list[Person]:
    """By part of a name, or by number as in "Person 12"."""
    if name_key(words).removeprefix("person ").isdecimal():
        with suppress(NotInAlbumError):
            return [albums.get_person(album, words)]
    return albums.list_people(album, matching=words)


def _companions(album: Album, who: Person) -> list[Person]:
    """Some of the people in their first photos."""
    faces = albums.list_faces(album, who.id, limit=SHORT_LIST)
    seen = {
        other.id: other
        for face in faces
        for _, other in albums.faces_beside(album, face.id)
        if other
    }
    return [other for other in seen.values() if other.id != who.id][:SHORT_LIST]
