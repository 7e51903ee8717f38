"""The `groundway` command. A subcommand's module is imported only when it is needed."""

import io
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from groundway.cli.common import Offline, warn
from groundway.core import VERSION
from groundway.core.errors import GroundwayError

# Each is a module of this package, with a Typer named `app`.
COMMANDS = (
    "demo", "fill", "match", "brief", "ask", "check", "coverage", "route", "scenes", "bench", "map", "serve", "mcp",
)  # fmt: skip
_NUMBERS = re.compile(r"[-+−(]*\d[-+−\d.,)]*")
_NEGATIVE_POINT = re.compile(r"-[\d.].*,|-\d+\.\d+$")
_HOME = re.compile(r"^(--[\w-]+=)?~(?=[/\\])")


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        command = typer.main.get_command(import_module(f"groundway.cli.{cmd_name}").app)
        command.name = cmd_name
        return command


app = typer.Typer(cls=_LazyGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"groundway {VERSION}")
        raise typer.Exit


@app.callback()
def groundway(
    offline: Offline = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Fill GPS gaps, plan routes and question places on real street maps."""


def _as_meant(arguments: list[str]) -> list[str]:
    """Mend what a shell does to a pasted `60.17, 24.94`, and what it leaves undone in `--map=~/city.osm.pbf`."""
    words: list[str] = []
    for word in arguments:
        if words and words[-1].endswith(",") and _NUMBERS.fullmatch(words[-1]) and _NUMBERS.fullmatch(word):
            words[-1] += word
        else:
            words.append(_HOME.sub(lambda found: f"{found[1] or ''}{Path.home()}", word))
    # --offline is the program's option, and may stand after any command.
    words.sort(key=lambda word: word != "--offline")
    # A leading space keeps `-33.86,151.21` from being read as an option; the point parser ignores it.
    return [f" {word}" if _NEGATIVE_POINT.match(word) else word for word in words]


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a redirection on Windows can't spell every street's name
    try:
        app(_as_meant(sys.argv[1:] if arguments is None else arguments), prog_name="groundway")
    except GroundwayError as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Use a smaller extract, a shorter input or fewer --jobs.")
    except BrokenPipeError:
        # The reader left, as `head` does; without this Python complains again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _fail(f"Can't use {error.filename}: {error.strerror}. Check the path." if error.filename else str(error))


def _fail(message: str) -> None:
    warn(f"Error: {message}")
    sys.exit(1)
