"""The public interface, pinned. A line may be added to `public_interface.txt`; changing or removing one is a break.

To add lines: python tests/test_promises.py > tests/public_interface.txt, and read the diff.
"""

import asyncio
import dataclasses
import inspect
from pathlib import Path

import typer

import groundway
from groundway.api.samples import SAMPLE_MAP
from groundway.cli.main import app
from groundway.mcp_server.folders import Folders
from groundway.mcp_server.server import create_server
from groundway.web.app import create_app
from groundway.web.settings import Settings


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = "keyword" if parameter.kind >= parameter.KEYWORD_ONLY else place
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        if parameter.name != "self":
            yield f"{name}({position}: {parameter.name}{default})"


def python_names():
    for name in groundway.__all__:
        value = getattr(groundway, name)
        if not inspect.isclass(value):
            yield from parameters(name, value)
            continue
        yield name
        if name in ("Conversation", "LatLon", "Layer", "Message", "Preference", "Reply", "Thresholds"):
            yield from parameters(f"{name}.__init__", value)  # the rest are made by functions, never by users
        fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        for member in sorted({*vars(value), *fields}):
            found = getattr(value, member, None)
            if not member.startswith("_") and not (found.__doc__ or "").startswith("Internal:"):
                yield from parameters(f"{name}.{member}", found) if inspect.isroutine(found) else [f"{name}.{member}"]


def commands(command, words):
    yield words
    for parameter in command.params:
        yield from (f"{words} {spelling}" for spelling in parameter.opts + parameter.secondary_opts)
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from commands(command.get_command(None, name), f"{words} {name}")


def routes():
    schema = create_app(Settings(street_map=groundway.open_map(SAMPLE_MAP))).openapi()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path} ?{option['name']}" for option in operation.get("parameters", ()))
    for name, shape in schema["components"]["schemas"].items():
        yield from (f"JSON {name}.{field}" for field in shape.get("properties", ()))


def tools():
    for tool in asyncio.run(create_server(groundway.open_map(SAMPLE_MAP), Folders(())).list_tools()):
        yield from (f"MCP {tool.name}({argument})" for argument in tool.input_schema["properties"])


def interface():
    return [*python_names(), *commands(typer.main.get_command(app), "groundway"), *routes(), *tools()]


def test_the_public_interface_is_the_promised_one():
    assert interface() == Path(__file__).with_name("public_interface.txt").read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    print("\n".join(interface()))
