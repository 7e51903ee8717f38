"""The formats that can be written, and the file names that go with them."""

from pathlib import PurePath

from groundway.core.errors import InputError

WRITTEN_FORMATS = ("gpx", "fit", "tcx", "geojson", "csv", "parquet")
_FORMATS = {f".{name}": name for name in WRITTEN_FORMATS} | {".json": "geojson", ".geoparquet": "parquet"}
# Suffixes that don't promise one format, and what each may hold.
_LOOSE = {".xml": ["gpx", "tcx"]} | {suffix: ["csv"] for suffix in (".txt", ".tsv", ".tab", ".dat", ".log")}
# What a track file is called, where a folder or an archive holds other files too.
TRACK_SUFFIXES = (*_FORMATS, ".tsv", ".kml", ".kmz", ".nmea", ".nma")


def _parts(name: str) -> tuple[str, str, str]:
    """A name's stem, its suffix, and ".gz" if it ends so."""
    packing = name[-3:] if name.lower().endswith(".gz") else ""
    inner = PurePath(name.removesuffix(packing))
    return inner.stem, inner.suffix, packing


def is_track_name(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(TRACK_SUFFIXES)


def checked_format(name: str) -> str:
    if (suffix := f".{name.lower().lstrip('.')}") not in _FORMATS:
        raise InputError(f"Can't write the format {name!r}. Choose one of: {', '.join(WRITTEN_FORMATS)}.")
    return _FORMATS[suffix]


def default_format(source_format: str) -> str:
    return source_format if source_format in WRITTEN_FORMATS else "gpx"


def name_for(source_name: str, source_format: str, wanted: str | None = None) -> str:
    """The input's own name where its suffix suits the output format, and otherwise with that format's suffix."""
    target = checked_format(wanted) if wanted else default_format(source_format)
    stem, suffix, packing = _parts(source_name)
    lower = suffix.lower()
    if _FORMATS.get(lower) == target or (target == source_format and target in _LOOSE.get(lower, ())):
        return source_name
    known = lower in (*TRACK_SUFFIXES, *_LOOSE, ".zip")
    return f"{stem}{'' if known else suffix}.{target}{'' if target == 'parquet' else packing}"


def format_for(output_name: str, source_format: str) -> str:
    """The format that an output's suffix asks for."""
    suffix = _parts(output_name)[1].lower()
    if suffix in _FORMATS:
        return _FORMATS[suffix]
    if suffix in _LOOSE:
        return source_format if source_format in _LOOSE[suffix] else _LOOSE[suffix][0]
    endings = ", ".join(f".{name}" for name in WRITTEN_FORMATS)
    raise InputError(f"Can't tell a format to write from the name {output_name}. End it in one of: {endings}.")
