"""What the web app's experiments share."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kinlens.web.app import new_app
from kinlens.web.server import Listener
from kinlens.web.workspace import Workspace


@contextmanager
def serving(album: Path, model: str = "auto") -> Iterator[str]:
    """Run the app in a thread, and give its URL."""
    with Listener(0) as listener, closing(Workspace(album, model)) as workspace:
        workspace.warm_up()
        server = listener.server(new_app(workspace))
        thread = threading.Thread(target=server.run, args=([listener.socket],))
        thread.start()
        try:
            yield listener.url
        finally:
            server.should_exit = True
            thread.join()
