"""The sensors that carry over from one format to another, and the names they go by."""

from functools import lru_cache

from groundway.core.text import plain_name

_ALIASES = {
    "heart_rate": "hr heartrate heartratebpm hrbpm heartrates heart pulse bpm",
    "cadence": "cad cadence cadences cadencerpm runcadence",
    "power": "power powers powerw powerwatts watts pwr powerinwatts",
    "temperature": "atemp temp temperature temperaturec tempc",
    "speed_m_s": "speedms speedmps",
}
_SENSORS = {alias: sensor for sensor, aliases in _ALIASES.items() for alias in aliases.split()}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return plain_name(name).replace(" ", "")


@lru_cache(maxsize=1024)
def sensor_named(name: str, *, si_units: bool = False) -> str | None:
    """The sensor meant by a column or element. A bare "speed" counts only in formats that fix its unit."""
    return "speed_m_s" if si_units and plain(name) == "speed" else _SENSORS.get(plain(name))
