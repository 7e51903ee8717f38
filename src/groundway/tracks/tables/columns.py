"""Which column holds what, from the usual names in several languages."""

import re
from collections.abc import Sequence
from functools import lru_cache

from groundway.core.errors import InputError
from groundway.tracks.options import ReadOptions
from groundway.tracks.tables.sensors import plain

# Each role's names, the surest first.
_NAMES = {
    "lat": "lat latitude latitud latitudine lattitude breite breitengrad breedte breedtegraad szerokosc leveysaste "
    "breddegrad enlem широта 纬度 緯度 위도 y ycoord",
    "lon": "lon lng long longitude longitud longitudine longtitude lange langengrad laenge laengengrad lengte "
    "lengtegraad dlugosc pituusaste lengdegrad boylam долгота 经度 經度 経度 경도 x xcoord",
    "pair": "latlon latlng latlong latitudelongitude lonlat lnglat longlat coordinates coords coordinate position "
    "location geometry geom wkt point gps koordinaten",
    "time": "timestamp datetime time dateandtime timeofday utc unixtime epoch unix ts tst recordedat fixtime zeit "
    "uhrzeit zeitstempel datumzeit heure horodatage dateheure hora fechahora datahora ora tijd tid aika czas время "
    "时间 時刻 日時 시간 when dt t createdat elapsed elapsedtime secondselapsed seconds secs millis",
    "date": "date datum fecha data day jour dato paiva дата 日期 日付",
    "elevation": "ele elevation altitude alt elev height hohe hoehe altitud altitudine altura hoogte korkeus "
    "высота 海拔",
    "z": "z",
    "odometer": "odometer distance dist cumulativedistance totaldistance mileage distanz",
    "segment": "segment segmentid trackseg tracksegid trkseg",
    "sport": "sport activity activitytype mode transportmode travelmode",
    "name": "trackname name",
    "trip": "trackid track trackfid trackno tracknumber tripid trip trajectoryid trajectory trajid traceid trace "
    "journeyid journey rideid activityid sessionid flightid tourid runid trackname routeid fahrt",
    "mover": "vehicleid vehicle vehid vehicleno deviceid device unitid assetid asset trackerid tracker imei vin "
    "taxiid taxi busid bus truckid truck carid car bikeid plate licenseplate registration regno mmsi icao24 callsign "
    "userid user driverid personid participantid vesselid shipid animalid "
    "individuallocalidentifier tagid fahrzeug kennzeichen vehicule vehiculo id",
}
_RANKS = {role: {plain(name): rank for rank, name in enumerate(names.split())} for role, names in _NAMES.items()}
# Words that qualify a name and leave its meaning alone, as in "GPS Latitude (deg)".
_QUALIFYING_WORDS = (
    "gps gnss position pos location loc point coord coords geo decimal dec deg degree degrees dd wgs wgs84 84 e7 e6 "
    "semicircles n s e w ns ew north south east west utc gmt local iso iso8601 8601 unix epoch ms us ns millis "
    "milliseconds sec secs seconds min m meter meters metre metres km mi miles ft feet msl in enhanced record "
    "recorded event fix base device vehicle current of geographische"
)
_QUALIFIERS = frozenset(_QUALIFYING_WORDS.split())
_QUALIFIED_RANK = 100


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The plain words of a header, split at punctuation and at capitals."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=GPS)(?=[A-Z][a-z])", " ", name.replace("µ", "u"))
    return tuple(filter(None, map(plain, re.split(r"[\s_()\[\]/.,:;#-]+", spaced))))


@lru_cache(maxsize=4096)
def _rank(name: str, role: str) -> int | None:
    ranks = _RANKS[role]
    unbracketed = re.sub(r"\([^)]*\)|\[[^]]*\]", " ", name)
    for exact in (plain(name), plain(unbracketed)):
        if exact in ranks:
            return ranks[exact] + (2 * _QUALIFIED_RANK if len(exact) == 1 else 0)
    if role in ("trip", "mover"):
        stem = re.sub(r"(?:id|name|no|nr|number|code|label)$", "", plain(name))
        rank = ranks.get(f"{stem}id") if stem and stem != plain(name) and stem != "route" else None
        return None if rank is None else rank + _QUALIFIED_RANK
    core = "".join(word for word in words(unbracketed) if word not in _QUALIFIERS)
    if core in ranks and (len(core) > 1 or {"point", "coord", "gps"} & set(words(name))):
        return ranks[core] + _QUALIFIED_RANK
    if role in ("lat", "lon", "time") and 1 < len(words(unbracketed)) <= 3:
        inner = [ranks[word] for word in words(unbracketed) if word in ranks and len(word) > 2]
        if inner and not {"error", "accuracy", "zone", "diff", "delta", "acc", "since"} & set(words(name)):
            return min(inner) + 3 * _QUALIFIED_RANK
    return None


def columns_for(header: Sequence[str], role: str) -> list[int]:
    """The columns whose names fit a role, the surest first."""
    return [*_columns_for(tuple(header), role)]


@lru_cache(maxsize=256)  # a folder's files mostly share one header
def _columns_for(header: tuple[str, ...], role: str) -> list[int]:
    ranked = [(rank, column) for column, name in enumerate(header) if (rank := _rank(name, role)) is not None]
    return [column for _, column in sorted(ranked)]


def is_sure(name: str, role: str) -> bool:
    """False where a name fits only as a letter or two, or as one word among others."""
    rank = _rank(name, role)
    return rank is not None and rank < 2 * _QUALIFIED_RANK and len(plain(name)) > 2


def position_columns(cells: Sequence[str], options: ReadOptions) -> tuple[list[int], int] | None:
    """If a row could be the header: its two position columns, or one with both, and how many of them are unsure."""
    lats, lons = (
        columns_for(cells, role) if given is None else _called(cells, given)
        for role, given in (("lat", options.lat_column), ("lon", options.lon_column))
    )
    if lats and (lons := [column for column in lons if column != lats[0]]):
        return [lats[0], lons[0]], 2 - is_sure(cells[lats[0]], "lat") - is_sure(cells[lons[0]], "lon")
    pairs = columns_for(cells, "pair") or lats
    return (pairs[:1], 1) if pairs else None


def _called(header: Sequence[str], name: str) -> list[int]:
    exact = [column for column, cell in enumerate(header) if cell.strip() == name.strip()]
    alike = [column for column, cell in enumerate(header) if plain(cell) == plain(name)]
    return [] if name.isdecimal() else exact or alike


def chosen_columns(header: Sequence[str], given: str, setting: str) -> list[int]:
    """The columns that an option names: one, several with commas between, or "none"."""
    if whole := _called(header, given):
        return whole[:1]
    if given.lower() == "none":
        return []
    chosen = []
    for name in map(str.strip, given.split(",")):
        found = [int(name) - 1] if name.isdecimal() and 0 < int(name) <= len(header) else _called(header, name)
        if not found:
            raise InputError(f"There is no column {name!r}. Give `{setting}` one of: {listed(header)}.")
        chosen.append(found[0])
    return chosen


def listed(header: Sequence[str]) -> str:
    names = [repr(name.strip()[:30]) for name in header if name.strip()]
    return ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
