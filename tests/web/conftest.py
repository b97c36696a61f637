import shutil
import threading
from contextlib import ExitStack

import numpy as np
import pytest

from kinlens.study.creation import write_study
from kinlens.study.folder import Design, Pair, Portrait
from kinlens.web.server import Listener

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="package")
def browser(need):
    """Headless Chromium: the one on PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        names = (
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        program = next(filter(None, map(shutil.which, names)), None)
        need(program, "Chromium")
        with playwright.chromium.launch(executable_path=program) as chromium:
            yield chromium


@pytest.fixture
def open_page(browser):
    """`open_page(url, phone=False)` gives a page. A script error or a CSP block fails the test."""
    faults = []

    def note_block(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_(url, phone=False, **options):
        page = pages.enter_context(browser.new_page(**(PHONE if phone else {}), **options))
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", note_block)
        page.goto(url)
        return page

    with ExitStack() as pages:
        yield open_
    assert not faults


@pytest.fixture
def serve():
    """`serve(app)` runs a site on a free loopback port until the test ends, and gives its URL."""

    def start(app):
        listener = running.enter_context(Listener(0))
        server = listener.server(app)
        thread = threading.Thread(target=server.run, args=([listener.socket],))
        thread.start()
        running.callback(thread.join)
        running.callback(setattr, server, "should_exit", True)
        return listener.url

    with ExitStack() as running:
        yield start


@pytest.fixture
def study(tmp_path):
    """Ten kin and ten non-kin pairs of generated faces."""
    pairs = [
        Pair(a=number, b=10 + (number + shift) % 10, relation="fs", is_kin=not shift)
        for shift in (0, 1)
        for number in range(10)
    ]
    faces = [Portrait(file=f"{n}.jpg", family=f"F{n % 10}") for n in range(20)]
    design = Design(dataset="Noise", terms="", seed=0, faces=faces, pairs=pairs, practice=[])
    blocks = np.random.default_rng(0).integers(256, size=(20, 14, 14, 3), dtype=np.uint8)
    return write_study(tmp_path / "study", design, list(blocks.repeat(8, 1).repeat(8, 2)), 5)
