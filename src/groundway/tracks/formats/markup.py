"""XML for GPX, TCX and KML: read as a stream, mended where devices break it, and edited in place as bytes.

Editing the bytes keeps all that we don't understand exactly as it was, and keeps a long track out of memory as a tree.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeVar

from lxml import etree

from groundway.core.errors import InputError
from groundway.core.text import decoded
from groundway.tracks.document import Chunks
from groundway.tracks.options import ReadOptions

Element = Any  # lxml's stubs lack the wildcard searches used here
Edit = tuple[int, int, str]  # the bytes from and to, and the text that takes their place
Result = TypeVar("Result")

NAMESPACE = "urn:groundway:track:1"
FILLED_MARK = f'<groundway:filled xmlns:groundway="{NAMESPACE}">true</groundway:filled>'
KNOWN_PREFIXES = {
    "gpxtpx": "http://www.garmin.com/xmlschemas/TrackPointExtension/v1",
    "gpxx": "http://www.garmin.com/xmlschemas/GpxExtensions/v3",
    "gx": "http://www.google.com/kml/ext/2.2",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
}
PREFIX = r"(?:[\w.-]+:)?"
_NOT_MARKUP = r"!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)|\?.*?(?:\?>|\Z)"
_TAG_REST = r"""(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>"""
_ANY_TAG = re.compile(rf"<(?:{_NOT_MARKUP}|(/?)([\w.:-]++){_TAG_REST})".encode(), re.DOTALL)
_DECLARED = re.compile(rb"""\s*(<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))


def read_xml(
    data: bytes, options: ReadOptions, notes: list[str], whole: str, read: Callable[[bytes], Result]
) -> tuple[bytes, Result]:
    """The document as well-formed UTF-8, and what `read` makes of it. A cut-off one ends at its last `whole` tag."""
    data = _as_utf8(data, options.encoding)
    if b"!" in data and b"<!ENTITY" in data and b"<!DOCTYPE" in data:
        raise InputError("It declares XML entities, which are never expanded. Remove its <!DOCTYPE ...> block.")
    try:
        return data, read(_checked(data))
    except SyntaxError:
        data = _mended(data, whole, notes)
    try:
        return data, read(_checked(data))
    except SyntaxError as error:
        raise InputError(f"The XML is damaged: {' '.join(error.msg.split())}. Mend it or export it again.") from error


def _checked(data: bytes) -> bytes:
    """Raise unless the document is well-formed. With nothing to build, this is many times faster than reading it."""
    nothing: Any = SimpleNamespace(close=lambda: None)
    parser: Any = etree.XMLParser(target=nothing, resolve_entities=False, no_network=True, huge_tree=True)
    etree.parse(io.BytesIO(data), parser)
    for fault in parser.error_log.filter_from_errors():  # such as an undeclared prefix
        raise SyntaxError(f"{fault.message}, line {fault.line}")
    return data


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    declared = _DECLARED.match(data)
    code_page = declared[2].decode() if declared and not declared[2].lower().startswith(b"utf") else None
    if not data.isascii() or b"\0" in data[:4]:  # else it is UTF-8 as it stands
        data = decoded(data, encoding or code_page)[0].encode()
    data = data.lstrip(b" \t\r\n\0")
    declared = _DECLARED.match(data)
    return declared[1] + b"UTF-8" + data[declared.end() :] if declared and declared[2].lower() != b"utf-8" else data


def _mended(data: bytes, whole: str, notes: list[str]) -> bytes:
    """Undo the usual faults: control bytes, a bare &, prefixes never declared, and a missing end."""
    escaped = re.sub(
        rf"(<(?:{_NOT_MARKUP}))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)".encode(),
        lambda match: match[1] or b"&amp;",
        data.translate(None, _CONTROL_BYTES),
        flags=re.DOTALL,
    )
    root = next((tag for tag in _ANY_TAG.finditer(escaped) if tag[2]), None)
    if root is None:
        return data
    used = set(re.findall(rb"<([\w.-]+):", escaped)) | set(re.findall(rb"\s(xsi):", root[0]))
    missing = sorted(prefix.decode() for prefix in used if b"xmlns:" + prefix + b"=" not in root[0])
    uris = {name: KNOWN_PREFIXES.get(name, f"urn:unknown:{name}") for name in missing}
    declarations = "".join(f' xmlns:{name}="{uri}"' for name, uri in uris.items())
    mended = escaped[: root.end(2)] + declarations.encode() + escaped[root.end(2) :]
    end = mended.rfind(b"</" + root[2])
    if end < 0 or b">" not in mended[end:]:
        notes.append("The file is cut off. It was read up to its last whole point.")
        return _closed(mended, whole)
    notes.append("The XML is not well-formed. It was mended, with no point lost.")
    end = mended.index(b">", end) + 1
    return mended if b"<" in mended[end:] else mended[:end] + b"\n"


def _closed(data: bytes, whole: str) -> bytes:
    is_whole = re.compile(f"{PREFIX}(?:{whole})".encode()).fullmatch
    stack: list[bytes] = []
    end, still_open = 0, stack
    for tag in _ANY_TAG.finditer(data):
        if not tag[2]:
            continue
        empty = tag[0].endswith(b"/>")
        if tag[1]:
            del stack[-1:]
        elif not empty:
            stack.append(tag[2])
        if not end or ((tag[1] or empty) and is_whole(tag[2])):
            end, still_open = tag.end(), list(stack)
    return data[:end] + b"".join(b"\n</" + name + b">" for name in reversed(still_open)) + b"\n"


def elements(data: bytes, *names: str) -> Iterator[tuple[str, Element]]:
    """Each element with one of these local names, once it has ended. Clear it after use to save memory."""
    stream = etree.iterparse(
        io.BytesIO(data),
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
        huge_tree=True,
    )
    return ((local_name(element.tag), element) for _, element in stream)


@lru_cache(maxsize=1024)
def local_name(tag: object) -> str:
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def text_of(element: Element, *path: str) -> str:
    return str(element.findtext("/".join(f"{{*}}{name}" for name in path)) or "").strip()


def tags_only(data: bytes) -> bytes:
    """The document with every < a tag's, and every byte in its place: comments and the like are blanked."""
    if b"!" not in data and data.find(b"?", data.find(b">")) < 0:
        return data

    def blanked(match: re.Match[bytes]) -> bytes:
        text = match[0][9:-3].replace(b"<", b" ") if match[0].startswith(b"<![CDATA[") else b""
        return text.center(len(match[0]))

    start = data.find(b">") if data.startswith(b"<?") else 0
    pattern = re.compile(f"<(?:{_NOT_MARKUP})".encode(), re.DOTALL)
    return pattern.sub(blanked, data) if pattern.search(data, start) else data


def starts(data: bytes, name: str) -> list[int]:
    """Where each element with a local name begins, in the order of `elements`."""
    return [match.start() for match in re.finditer(rf"<{PREFIX}{name}[\s/>]".encode(), tags_only(data))]


class Snippet:
    """The text of one element, to be edited."""

    def __init__(self, data: bytes, start: int) -> None:
        depth, self.start, self.end = 0, start, start
        for tag in _ANY_TAG.finditer(data, start):
            if tag[2] and not tag[0].endswith(b"/>"):
                depth += -1 if tag[1] else 1
            if not depth:
                self.end = tag.end()
                break
        self.text = data[start : self.end].decode()
        self.name = re.split(r"[\s/>]", self.text[1:], maxsplit=1)[0]
        self.prefix = self.name[: self.name.rfind(":") + 1]
        self.declarations = "".join(re.findall(r"""\sxmlns[\w:.-]*=["'][^"']*["']""", self.text[: self._inside()]))
        lead = data[max(start - 200, 0) : start]
        self.indent = lead[len(lead.rstrip()) :].decode()

    def element(self, name: str, content: str) -> str:
        return f"<{self.prefix}{name}>{content}</{self.prefix}{name}>"

    def set_attribute(self, name: str, value: str) -> None:
        head, _, rest = self.text.partition(">")
        head, count = re.subn(rf"""(\s{name}\s*=\s*)(?:"[^"]*"|'[^']*')""", rf'\1"{value}"', head, count=1)
        self.text = f"{head}>{rest}" if count else self.text.replace(self.name, f'{self.name} {name}="{value}"', 1)

    def put(self, name: str, content: str, *, after: Iterable[str] = ()) -> None:
        """Set a child. A new one goes behind the last of `after` that is there, or else first."""
        if old := self._child(name):
            start, end = old.span()
        else:
            self._open()
            start = end = max((match.end() for match in map(self._child, after) if match), default=self._inside())
        self.text = self.text[:start] + self.element(name, content) + self.text[end:]

    def mark_filled(self, container: str | None) -> None:
        """Add the mark at the end, inside the child `container` if the format has one for extensions."""
        if NAMESPACE in self.text:
            return
        self._open()
        old = self._child(container) if container else None
        if old and not old[0].endswith("/>"):
            start = end = old.start() + old[0].rindex("</")
            mark = FILLED_MARK
        else:
            start, end = old.span() if old else (self.text.rindex("</"),) * 2
            mark = self.element(container, FILLED_MARK) if container else FILLED_MARK
        self.text = self.text[:start] + mark + self.text[end:]

    @property
    def content(self) -> str:
        return self.text[self._inside() : self.text.rfind("</")]

    def with_content(self, content: str) -> Edit:
        return self.start, self.end, f"{self.text[: self._inside()]}{content}</{self.name}>"

    def edit(self) -> Edit:
        return self.start, self.end, self.text

    def _child(self, name: str) -> re.Match[str] | None:
        tag = re.escape(self.prefix + name)
        matches = re.finditer(rf"<!--.*?-->|(<{tag}(?:\s[^>]*?)?(?:/>|>.*?</{tag}\s*>))", self.text, re.DOTALL)
        return next((match for match in matches if match[1]), None)

    def _open(self) -> None:
        if self.text.endswith("/>"):
            self.text = f"{self.text[:-2]}></{self.name}>"

    def _inside(self) -> int:
        return self.text.index(">") + 1


def edited(data: bytes, edits: Iterable[Edit]) -> Chunks:
    view, done = memoryview(data), 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        yield from (view[done:start], text.encode())
        done = end
    yield view[done:]


def escaped(text: str) -> str:
    """Text for an element or attribute, without the characters that XML forbids."""
    text = re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
