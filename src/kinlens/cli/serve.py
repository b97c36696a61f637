"""`kinlens serve`: the web app."""

import threading
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import platformdirs
import typer

from kinlens.cli.options import ModelOption
from kinlens.errors import KinlensError
from kinlens.progress import log

if TYPE_CHECKING:
    from kinlens.web.server import Listener

USUAL_PORT = 8000

app = typer.Typer()


@app.command()
def serve(
    album: Annotated[
        Path | None,
        typer.Argument(help="The album's file, old or new. By default, one in your data folder."),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"By default {USUAL_PORT}, or a free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in your browser.")] = True,
    model: ModelOption = "auto",
) -> None:
    """Compare faces and sort an album in your browser, until Ctrl+C. Only this computer can."""
    from kinlens.web.app import new_app
    from kinlens.web.workspace import Workspace

    path = album or platformdirs.user_data_path("kinlens") / "family.album"
    with _listen(port) as listener, closing(Workspace(path, model)) as workspace:
        site = new_app(workspace)
        workspace.warm_up()
        typer.echo(listener.url)
        log.info("Album: %s. Model: %s. Ctrl+C stops the app.", path, workspace.model.name)
        if browser:  # in a thread: opening some browsers waits until they are closed
            threading.Thread(target=webbrowser.open, args=(listener.url,), daemon=True).start()
        listener.serve(site)


def _listen(port: int | None) -> "Listener":
    from kinlens.web.server import Listener

    if port is not None:
        return Listener(port)
    try:
        return Listener(USUAL_PORT)
    except KinlensError:
        return Listener(0)
