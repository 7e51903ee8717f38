"""Records.json, the raw location history that Google Takeout exported. Each device is a track."""

from dataclasses import replace

from groundway.core.errors import InputError
from groundway.core.json_files import values_in
from groundway.core.text import decoded
from groundway.tracks.formats.geojson_lines import as_cell
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.table import Table

_KEYS = ("latitudeE7", "longitudeE7", "timestamp", "timestampMs", "accuracy", "altitude", "source", "deviceTag")


def read_timeline(data: bytes, options: ReadOptions) -> Table:
    records = next(values_in(decoded(data, options.encoding)[0], "It"))[1]["locations"]
    if not (isinstance(records, list) and records and all(isinstance(record, dict) for record in records)):
        raise InputError("Its locations are not a list of records. Export the history again.")
    cells = [[as_cell(record.get(key)) for record in records] for key in _KEYS]
    return Table(_KEYS, cells, replace(options, id_column=options.id_column or "deviceTag"))
