"""Escaping, and the style sheets that pages carry."""

import html
import re
from functools import cache
from importlib.resources import files

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escape(text: object) -> str:
    """Text for an element or a quoted attribute, in HTML or SVG."""
    return html.escape(_NOT_IN_XML.sub("", str(text)))


@cache
def asset(name: str) -> str:
    return (files("groundway.render") / "static" / name).read_text(encoding="utf-8")
