"""The `groundway` command. A subcommand's module is imported only when it is needed."""

import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from groundway import __version__
from groundway.cli.common import Offline, warn
from groundway.errors import GroundwayError

# Each is a module of this package, with a Typer named `app`.
COMMANDS = ("demo", "fill", "brief", "ask", "check", "route", "bench", "map", "serve", "mcp")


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
        print(f"groundway {__version__}")
        raise typer.Exit


@app.callback()
def groundway(
    offline: Offline = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Fill GPS gaps, plan routes and question places on real street maps."""


def _protect_negative_points(arguments: list[str]) -> list[str]:
    """A leading space keeps `-33.86,151.21` from being read as an option; the point parser ignores it."""
    return [
        f" {word}" if word[:1] == "-" and word[1:2] in "0123456789." and "," in word else word for word in arguments
    ]


def main(arguments: list[str] | None = None) -> None:
    try:
        app(_protect_negative_points(sys.argv[1:] if arguments is None else arguments), prog_name="groundway")
    except GroundwayError as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except BrokenPipeError:
        # The reader left, as `head` does; without this Python complains again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        warn(f"Error: {error}")
        sys.exit(1)
