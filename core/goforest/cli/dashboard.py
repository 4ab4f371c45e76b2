"""Starting the dashboard."""

import functools
import runpy
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path
from typing import Any

import click

from goforest.cli.shared import saved_file
from goforest.errors import InputError

FIRST_PORT = 8501


def _only(_context: click.Context, _option: click.Parameter, given: tuple[Any, ...]) -> Any:
    if len(given) > 1:
        raise click.BadParameter(f"It takes one value, and was given {' and '.join(map(str, given))}.")
    return given[0] if given else None


# click keeps only the last value of a repeated option, so this collects them all and insists on one.
_option = functools.partial(click.Option, multiple=True, callback=_only)
SERVER_OPTIONS: list[click.Parameter] = [
    _option(
        ["--port"], type=click.IntRange(1, 65535), help=f"[default: the first free one from {FIRST_PORT}]"
    ),
    _option(
        ["--address"],
        default=["127.0.0.1"],
        show_default=True,
        help="Listen here; 0.0.0.0 serves others too.",
    ),
    click.Option(["--no-browser"], is_flag=True, help="Do not open a browser."),
    _option(
        ["--open", "saved"],
        type=click.Path(exists=True, path_type=Path),
        help="Start on a saved analysis: its file, or the --out folder of a command.",
    ),
]


def serve(port: int | None, address: str, open_browser: bool, saved: Path | None) -> None:
    from goforest.server.shelves import Shelves

    shelves, port = Shelves(), _free_port(address, port)
    host = "localhost" if address in ("127.0.0.1", "0.0.0.0") else address
    owner = shelves.owner_key()
    page = f"findings?analysis={_import(saved, shelves, owner)}&" if saved else "?"
    url = f"http://{host}:{port}/{page}key={owner}"
    threading.Thread(target=_announce, args=(host, port, url, open_browser), daemon=True).start()
    sys.argv = ["streamlit", "run", str(_app()), f"--server.port={port}", f"--server.address={address}"]
    sys.argv += ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    runpy.run_module("streamlit", run_name="__main__")


def _import(saved: Path, shelves: Any, owner: str) -> str:
    from goforest.analysis import load_analysis, save_analysis

    analysis = load_analysis(saved_file(saved))
    path = shelves.new_path(owner)
    save_analysis(analysis, path)
    return path.stem


def _app() -> Path:
    """app.py lies inside an installed package, and at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "dashboard"
    return (installed if installed.is_dir() else package.parents[1]) / "app.py"


def _free_port(address: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else range(FIRST_PORT, FIRST_PORT + 100):
        try:
            socket.create_server((address, port)).close()
        except OSError as error:
            reason = (error.strerror or "").split(" (while")[0]
        else:
            return port
    raise InputError(
        f"Cannot listen on {address}, port {port}: {reason}. Choose another --port or --address."
    )


def _announce(host: str, port: int, url: str, open_browser: bool) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                break
        time.sleep(0.1)
    click.echo(
        f"GO Forest is at {url}\nThis link shows every saved analysis, so keep it to yourself. Ctrl+C stops it."
    )
    if open_browser:
        webbrowser.open(url)
