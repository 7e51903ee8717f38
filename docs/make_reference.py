"""Writes reference.md from the public names' docstrings: python docs/make_reference.py"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import groundway

PAGE = Path(__file__).with_name("reference.md")
_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Examples?):\n((?:(?: {4}.*)?\n)+)", re.MULTILINE)
_TITLES = {"Args": "Arguments"}


def reference() -> str:
    names = sorted(groundway.__all__, key=lambda name: (name[0].isupper(), name.lower()))
    index = " · ".join(f"[{name}](#{_anchor(name)})" for name in names)
    opening = "# Python reference\n\nGenerated from the docstrings by `python docs/make_reference.py`. "
    opening += "Every name here is in `groundway`; all modules below it are internal."
    return "\n\n".join([opening, index, *(part for name in names for part in _entry(name))]) + "\n"


def _anchor(name: str) -> str:
    return name if name[0].islower() else f"class-{name.lower()}"


def _entry(name: str) -> Iterator[str]:
    value = getattr(groundway, name)
    if not inspect.isclass(value):
        yield from (f"## {name}", f"`{name}{_signature(value)}`", _markdown(value.__doc__))
        return
    yield from (f"## class {name}", _markdown(value.__doc__))
    if members := [f"| `{call}` | {words} |" for call, words in _members(value)]:
        yield "\n".join(["| Member | |", "|---|---|", *members])


def _members(kind: type) -> Iterator[tuple[str, str]]:
    ours = {name for base in kind.__mro__ if base.__module__.startswith("groundway") for name in vars(base)}
    for name in sorted(ours):
        member = getattr(kind, name, None)
        if name[0] != "_" and (inspect.isroutine(member) or isinstance(member, property)):
            words = " ".join((inspect.getdoc(member) or "").split("\n\n")[0].split())
            if not words.startswith("Internal"):
                yield name + (_signature(member) if inspect.isroutine(member) else ""), words


def _signature(function: Any) -> str:
    """Without annotations, which the text explains better."""
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    text = str(inspect.Signature([each for each in bare if each.name != "self"]))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def _markdown(docstring: str) -> str:
    return _SECTION.sub(lambda found: _section(*found.groups()), inspect.cleandoc(docstring) + "\n").strip()


def _section(title: str, body: str) -> str:
    body = inspect.cleandoc("\n" + body)
    if title.startswith("Example"):
        return f"```py\n{body}\n```\n\n"
    if title == "Returns":
        return f"**Returns:** {body}\n\n"
    items = re.sub(r"^([\w*]+):", r"- `\1`:", body, flags=re.MULTILINE).replace("\n    ", "\n  ")
    return f"**{_TITLES.get(title, title)}:**\n\n{items}\n\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
