"""The command line. Its modules import the library inside their functions, so that `--help` answers at once."""

import atexit
import gc
import io
import shlex
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import goforest
from goforest.cli.dashboard import SERVER_OPTIONS, serve
from goforest.cli.data_options import refuse_repeats
from goforest.cli.interrupts import stopping_at_once
from goforest.errors import InputError

# Each command is the function of its name in the module of its name.
COMMANDS = ["run", "findings", "check", "rank", "evaluate", "importance", "test", "calibrate", "report"]


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Windows gives redirected output an encoding that has no minus sign and no Greek letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"goforest.cli.commands.{cmd_name}"), cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:  # which is how the shell asks for completions
            refuse_repeats(command, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message = _with_flags(error)
        except click.UsageError as error:
            if "unexpected extra argument" in error.message:
                hint = "Name a file with --labels or --matrix, and a folder with --out."
                raise click.UsageError(f"{error.message}. {hint}", error.ctx) from error
            raise
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        click.echo(f"Error: {message}", err=True)
        raise click.exceptions.Exit(2)


def _with_flags(error: InputError) -> str:
    """An error's message, and the flags that would settle it."""
    flags = ["--list" if option == "lists" else f"--{option.replace('_', '-')}" for option in error.options]
    if error.example:
        flags[0] += f" {shlex.quote(error.example)}"
    return f"{error} See {' or '.join(flags)}." if flags else str(error)


@click.group(
    cls=Commands,
    params=[*SERVER_OPTIONS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(goforest.__version__, prog_name="goforest")
@click.pass_context
def main(
    context: click.Context, port: int | None, address: str, no_browser: bool, saved: Path | None
) -> None:
    """Find the Gene Ontology terms that predict your classes of genes, and the rules behind them.

    Without a command, this opens the dashboard.
    """
    if context.invoked_subcommand is None:
        serve(port, address, not no_browser, saved)
    else:
        context.with_resource(stopping_at_once())
        _collect_less()


def _collect_less() -> None:
    """Python searches all imported objects for garbage, often and again at exit. That slows a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
