"""What a server is started with, and its limits. A request can choose among these and add nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from groundway.api.check import Judge
from groundway.api.maps import Map
from groundway.api.models import ChatModel
from groundway.core.errors import InputError
from groundway.core.net import ensure_allowed, is_loopback

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 20_000_000  # packed and unpacked
    points: int = 300_000  # three days at 1 Hz
    json_bytes: int = 5_000_000  # a brief of a city centre lists thousands of places
    gaps: int = 200
    tracks: int = 100
    brief_distance_m: int = 3_000
    block_depth_m: int = 200
    route_m: int = 50_000
    max_detour: int = 3
    coverage_minutes: int = 30
    coverage_streets: int = 500_000  # between junctions; a city of a few million people
    facilities: int = 20
    text_characters: int = 10_000
    turns: int = 50
    map_jobs: int = 24  # running or waiting
    model_jobs: int = 4  # the same, for each model


LIMITS = Limits()
KEPT_MB = {
    "brief": 1, "conversation": 20, "conversation's brief": 30, "route": 10, "track": 60, "match": 30, "coverage": 1,
}  # fmt: skip


@dataclass(frozen=True)
class Access:
    """Who may call. `names` are host names, besides localhost, by which the server is reached."""

    host: str = "127.0.0.1"
    token: str = field(default="", repr=False)
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        remedy = f"Set GROUNDWAY_TOKEN to a secret of at least {_SHORTEST_TOKEN} letters and digits."
        if not self.token and not all(map(is_loopback, (self.host, *self.names))):
            raise InputError(f"Other machines could reach this server, so it needs a token. {remedy}")
        if self.token and not (len(self.token) >= _SHORTEST_TOKEN and self.token.isascii()):
            raise InputError(f"The token is too short, or not ASCII. {remedy}")


@dataclass(frozen=True)
class MapData:
    """What is known of the ground. Each worker process has a copy."""

    street_map: Map
    population: str | None = None
    elevation: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Settings:
    data: MapData
    models: Mapping[str, ChatModel] = field(default_factory=dict)
    judge: Judge | None = None
    tiles: str | None = None
    tiles_credit: str = ""
    access: Access = field(default_factory=Access)


def tile_template(choice: str | None) -> str | None:
    template = OSM_TILES if choice == "osm" else choice
    if template is None:
        return None
    if not template.startswith(("http://", "https://")) or not all(f"{{{part}}}" in template for part in "zxy"):
        raise InputError("`tiles` takes osm, or a URL that holds {z}, {x} and {y}.")
    ensure_allowed(template, "a tile server", "Leave out `tiles`: streets are drawn from the map itself.")
    return template
