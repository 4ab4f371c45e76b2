"""The dashboard in a process of its own, so that a notebook stays usable."""

import atexit
import re
import subprocess
import sys
import threading
from pathlib import Path

from goforest.errors import InputError


def start_dashboard(saved: Path, port: int | None, open_browser: bool) -> tuple[subprocess.Popen[str], str]:
    """Its process, which ends with this one, and its address. By then it has its own copy of the file."""
    command = [sys.executable, "-c", "from goforest.cli import main; main()", "--open", str(saved)]
    if port:
        command += ["--port", str(port)]
    if not open_browser:
        command.append("--no-browser")
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    atexit.register(process.terminate)
    assert process.stdout is not None
    line = ""
    for line in process.stdout:
        if address := re.match(r"GO Forest is at (\S+)", line):
            # Its further output must be read, or it would stall once the pipe is full.
            threading.Thread(target=process.communicate, daemon=True).start()
            return process, address[1]
    process.communicate()
    raise InputError(f"The dashboard did not start. {line.strip()}")
