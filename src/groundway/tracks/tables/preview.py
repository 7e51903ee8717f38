"""The top of a table, for a person who has to say how to read the rest."""

import re
from dataclasses import dataclass, replace
from itertools import islice

from groundway.core.files import PathLike, readable_file
from groundway.tracks.content import HEAD_BYTES, format_of, naming_the_file, unpacked
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.sheet import read_sheet

_LONGEST_CELL = 200


@dataclass(frozen=True)
class TablePreview:
    """A header ("1", "2" and so on if the file has none), and the first rows, each as wide as it."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def preview_table(path: PathLike, options: ReadOptions | None = None, rows: int = 8) -> TablePreview | None:
    """A CSV's top, even if its columns or dates can't be understood. None for another format."""
    path, options = readable_file(path, "table"), options or ReadOptions()
    with naming_the_file(path):
        head = unpacked(path, options, [], head_only=True)
        if format_of(head) != "csv":
            return None
        if len(head) >= HEAD_BYTES:  # end at a whole line, and so at a whole character
            head = re.sub(rb"(?<=[\r\n])[^\r\n]*\Z", b"", head) if b"\0" not in head else head[:HEAD_BYTES]
        sheet = read_sheet(head, replace(options, lat_column=None, lon_column=None), numbered=True)
        columns = sheet.columns(list(islice(sheet.rows(), rows)))
    header, *below = [tuple(cell.strip()[:_LONGEST_CELL] for cell in row) for row in zip(*columns, strict=True)] or [()]
    return TablePreview(header, tuple(below))
