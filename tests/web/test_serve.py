import queue

import pytest

from kinlens.web.server import Listener


@pytest.fixture
def served(monkeypatch, sface):
    """The addresses that were served on. Serving returns at once."""
    addresses = []
    monkeypatch.setattr(Listener, "serve", lambda self, _: addresses.append(self.address))
    return addresses


def test_it_opens_the_browser_on_loopback(cli, served, tmp_path, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path)
    with Listener(0) as taken:
        monkeypatch.setattr("kinlens.cli.serve.USUAL_PORT", taken.port)
        result = cli("serve")
    assert result.code == 0
    assert opened.get(timeout=30) == result.out.strip() != taken.url
    assert served[0].is_loopback
    assert not list(tmp_path.iterdir())


def test_a_port_asked_for_is_never_swapped(cli, served, indexed):
    with Listener(0) as taken:
        result = cli("serve", indexed, "--port", taken.port, "--no-browser")
    assert (result.code, served) == (1, [])
    assert "cannot listen" in result.err


def test_a_file_that_is_no_album_is_refused(cli, served, photos):
    result = cli("serve", photos / "grace.jpg", "--port", 0, "--no-browser")
    assert (result.code, served) == (1, [])
    assert "grace.jpg: not an album" in result.err
