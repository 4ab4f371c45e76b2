"""The manual's links lead somewhere, its commands and code run, and the output that it quotes is what they print."""

import re
import runpy
import shlex
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack, chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import nbclient
import nbformat
import pytest
from click.testing import CliRunner

from goforest.cli import COMMANDS, main
from tests.support.manual import PAGES, ROOT, blocks, readers_variables, write_files

PROGRAMS = Path(sys.executable).parent
# Only sizes are cut, so that the manual takes a minute and not an hour.
SMALLER = {
    r"(repeats[ =])\d+": r"\g<1>1",
    r"(replicates[ =])\d+": r"\g<1>2",
    r"(permutations[ =])\d+": r"\g<1>19",
    r"(trees[ =]|n_estimators=|ForestClassifier\()\d+": r"\g<1>40",
    r"^(goforest (?:run|rank|evaluate|importance|calibrate|test.* --method)\b(?!.*--trees).*)": r"\1 --trees 40",
    r"(analyze\((?![^)]*trees)[^)]*)\)": r"\1, trees=40)",
    r"--example \w+(?=.*(?:--tune|--measure all))": "--matrix small.csv",
    r"0\.0\.0\.0": "127.0.0.1",
}


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


@pytest.fixture(scope="module")
def readers_files(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    write_files(folder, shared)
    return folder


@pytest.fixture
def reader(readers_files, tmp_path, monkeypatch):
    shutil.copytree(readers_files, tmp_path / "work", ignore=shutil.ignore_patterns("data"))
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("GOFOREST_DATA", str(readers_files / "data"))
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path / "analyses"))
    for name in ("PAPER", "GAF", "OBO", "GENE_INFO"):
        monkeypatch.setenv(f"GOFOREST_{name}_URL", "nowhere:")
    with ExitStack() as running:
        yield Reader(running)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name_of)
def test_every_block_runs(page, reader):
    if page.name == "significance.md":  # whose outcome is a number
        reader.variables["y"] = reader.variables["days"] / 365
    for kind, text in blocks(page):
        if kind == "sh":
            reader.type_in(text)
        elif kind == "python":
            exec(reader.adapted(text), reader.variables)
        elif kind == "text":
            printed = " ".join(reader.printed.split())
            assert [line for line in text.splitlines() if " ".join(line.split()) not in printed] == []
        else:
            assert kind == "nginx"  # a browser test runs that


def test_the_notebook_runs_and_draws(reader):
    notebook = nbformat.read(ROOT / "docs/tutorials/notebook.ipynb", 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace('"mammary")', '"mammary", trees=300)')
    nbclient.execute(notebook)
    shown = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        for kind in output.get("data", ())
    }
    assert {"text/html", "image/svg+xml", "application/vnd.plotly.v1+json"} <= shown
    assert Path("report.html").exists()


class Reader:
    """Someone who types in what one page says."""

    def __init__(self, running):
        self.running, self.variables, self.printed = running, readers_variables(), ""
        self.ports = {usual: free_port() for usual in ("8501", "8786", "8787")}

    def adapted(self, text):
        for pattern, replacement in (SMALLER | self.ports).items():
            text = re.sub(pattern, replacement, text)
        return text

    def type_in(self, block):
        if written := re.fullmatch(r"cat > (\S+) <<END\n(.*)END\n", block, re.DOTALL):
            Path(written[1]).write_text(written[2])
            return
        for line in re.sub(r" +# .*", "", block.replace("\\\n", "")).replace(" && ", "\n").splitlines():
            self.run(*shlex.split(self.adapted(line)))

    def run(self, program, *arguments):
        if program == "goforest" and arguments and arguments[0] in (*COMMANDS, "--version"):
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, (arguments, result.output)
            self.printed = result.stdout
        elif program == "goforest":
            port = () if "--port" in arguments else ("--port", self.ports["8501"])
            with ExitStack() as running:
                wait_for(start(running, program, *arguments, *port, "--no-browser"), self.ports["8501"])
        elif program == "dask":
            port = ("--port", self.ports["8786"]) if arguments[0] == "scheduler" else ()
            wait_for(start(self.running, program, *arguments[:-1], *port), self.ports["8786"])
        elif program == "python":
            check_options(arguments)
        elif program == "pip":  # .ci/run installs in these ways
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
            assert arguments[-1] in (".", *(f".[{extra}]" for extra in extras))
        else:
            assert program == "pytest"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def start(running, program, *arguments):
    process = running.enter_context(subprocess.Popen([PROGRAMS / program, *arguments]))
    running.callback(process.terminate)
    return process


def wait_for(process, port):
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", int(port))) == 0:
                return
        time.sleep(0.05)
    pytest.fail(f"It ended at once: {process.args}")


def check_options(arguments):
    """A study or a benchmark takes minutes to hours. It must load, and have the options that the manual gives it."""
    module = arguments[1] if arguments[0] == "-m" else arguments[0].removesuffix(".py").replace("/", ".")
    flags = [argument for argument in arguments if argument.startswith("--")]
    with chdir(ROOT), patch.object(sys, "argv", [module, "--help"]), redirect_stdout(StringIO()) as usage:
        runpy.run_module(module)
        if flags:
            with pytest.raises(SystemExit, match="0"):
                runpy.run_module(module, run_name="__main__")
    assert [flag for flag in flags if flag not in usage.getvalue()] == []
