"""A long CSV of many tracks, cut between tracks so that it can be filled in parallel and in little memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from groundway.core.errors import InputError
from groundway.core.files import PathLike, readable_file
from groundway.tracks.content import format_of, naming_the_file
from groundway.tracks.formats.csv import Csv
from groundway.tracks.options import ReadOptions
from groundway.tracks.reading import recording_of
from groundway.tracks.recording import Insertions, Recording
from groundway.tracks.tables.sheet import Sheet, split_line

PIECE_BYTES = 1_000_000
_SAMPLE_BYTES = 1_000_000


@dataclass(frozen=True)
class Piece:
    """Some whole tracks of a file. It holds no rows, so it is cheap to send to a worker that can see the file."""

    path: Path
    options: ReadOptions  # with all that was guessed spelled out, so that every piece is read alike
    header_end: int
    start: int
    end: int
    lines_skipped: int

    def read(self) -> Recording:
        with naming_the_file(readable_file(self.path, "track")), self.path.open("rb") as file:
            header = file.read(self.header_end)
            file.seek(self.start)
            table = Csv(header + file.read(self.end - self.start), self.options, self.lines_skipped)
        return recording_of(self.path, "csv", table, [])

    def output(self, recording: Recording, insertions: Insertions = ()) -> bytes:
        """This piece's share of the filled CSV. The shares of all pieces, end to end, make the file."""
        content = recording.to_bytes("csv", insertions)
        if self.start == self.header_end:
            return content
        with self.path.open("rb") as file:
            return content.split(b"\n", file.read(self.header_end).count(b"\n"))[-1]


def cut_into_pieces(path: PathLike, options: ReadOptions, piece_bytes: int = PIECE_BYTES) -> list[Piece] | None:
    """The pieces, after one pass over the file; None if it has to be read whole, by `read_track`.

    A file can be cut if it is a plain CSV with an id column, one row a line, and each track's rows together.
    """
    path = readable_file(path, "track").absolute()
    if not path.is_file() or path.stat().st_size < 2 * piece_bytes:
        return None
    with path.open("rb") as file:
        table = _sample(b"".join(file.readlines(_SAMPLE_BYTES)), options)
        if table is None or not table.id_columns or (settled := table.settled(options)) is None:
            return None
        file.seek(0)
        header_end = sum(len(file.readline()) for _ in range(table.sheet.header_lines.stop))
        try:
            cuts = list(_cuts(file, table.sheet, table.id_columns, piece_bytes))
        except _Uncuttable:
            return None
    first = Piece(path, settled, header_end, header_end, header_end, 0)
    starts = [(header_end, 0), *cuts[:-1]]
    return [
        replace(first, start=start, end=end, lines_skipped=lines)
        for (start, lines), (end, _) in zip(starts, cuts, strict=True)
    ]


class _Uncuttable(Exception):
    """A row spans lines, or tracks are interleaved."""


def _sample(head: bytes, options: ReadOptions) -> Csv | None:
    if head.startswith((b"\x1f\x8b", b"PK\x03\x04")) or b"\0" in head[:200]:  # packed, or in UTF-16
        return None
    try:
        return Csv(head, options) if format_of(head) == "csv" and head.count(b"\r") <= head.count(b"\n") else None
    except InputError:  # the whole file may settle what its start can't, or else gives the same error
        return None


def _cuts(file: BinaryIO, sheet: Sheet, id_columns: Sequence[int], piece_bytes: int) -> Iterator[tuple[int, int]]:
    """Where each piece ends, in bytes and in lines below the header."""
    at = start = file.tell()
    current: tuple[str, ...] = ()
    seen: set[tuple[str, ...]] = set()
    for count, line in enumerate(file):
        if line.count(b'"') % 2:
            raise _Uncuttable
        cells = split_line(line.decode(sheet.encoding, "replace"), sheet.separator)
        track = tuple(cells[column].strip() if column < len(cells) else "" for column in id_columns)
        if track != current and all(track) and cells != sheet.header:
            if track in seen:
                raise _Uncuttable
            if at - start >= piece_bytes:
                yield (start := at), count
            seen.add(current := track)
        at += len(line)
    yield at, 0
