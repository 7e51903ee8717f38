"""What a server is started with, and its limits. A request can choose among these and add nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from groundway.core.errors import InputError
from groundway.core.net import ensure_allowed, is_loopback

if TYPE_CHECKING:
    from groundway.claims.judge import Judge
    from groundway.maps.sources import Map
    from groundway.models.chat import ChatModel

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 20_000_000  # packed and unpacked
    json_bytes: int = 500_000
    gaps: int = 200
    tracks: int = 100
    brief_distance_m: int = 3_000
    block_depth_m: int = 200
    route_m: int = 50_000
    text_characters: int = 10_000
    turns: int = 50
    map_jobs: int = 12  # running or waiting
    model_jobs: int = 4  # the same, for each model


LIMITS = Limits()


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
class Settings:
    street_map: "Map"
    models: Mapping[str, "ChatModel"] = field(default_factory=dict)
    judge: "Judge | None" = None
    population: str | None = None
    tiles: str | None = None
    tiles_credit: str = ""
    access: Access = field(default_factory=Access)


def tile_template(choice: str | None) -> str | None:
    template = OSM_TILES if choice == "osm" else choice
    if template is None:
        return None
    if not template.startswith(("http://", "https://")) or not all(f"{{{part}}}" in template for part in "zxy"):
        raise InputError("--tiles takes osm, or a URL that holds {z}, {x} and {y}.")
    ensure_allowed(template, "a tile server", "Leave out --tiles: streets are drawn from the map itself.")
    return template
