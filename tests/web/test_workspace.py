import threading

from kinlens import album as albums


def test_pages_answer_while_the_families_are_computed(client, album, eileen, grace, monkeypatch):
    albums.relate(album, eileen.id, "spouse", grace.id)
    go, update = threading.Event(), albums.update_families
    monkeypatch.setattr(albums, "update_families", lambda album: go.wait(30) and update(album))
    assert "Working out the groups" in client.get("/families").text
    assert client.get("/api/families").json() == {"families": [], "count": 0, "current": False}
    go.set()
    answers = (client.get("/api/families").json() for _ in range(600))
    assert next(each for each in answers if each["current"])["families"][0]["size"] == 2


def test_a_failure_behind_the_page_is_shown(client, album, monkeypatch):
    def fail(album):
        raise albums.AlbumError(f"{album.path}: the disk is full")

    monkeypatch.setattr(albums, "update_families", fail)
    assert any("The disk is full." in client.get("/families").text for _ in range(600))
