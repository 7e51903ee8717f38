"""The demo: one gap and one place in central Helsinki, from files that ship with the package."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from groundway.api.brief import brief
from groundway.api.fill import FillResult, fill
from groundway.api.samples import SAMPLE_MAP, SAMPLE_TRACK
from groundway.core.files import write_atomically
from groundway.core.geo.sphere import LatLon
from groundway.maps.basemap import basemap
from groundway.maps.sources import open_map, open_store
from groundway.places.briefs.brief import Brief
from groundway.render.blocks import Block, Heading, Text
from groundway.render.pages import map_page
from groundway.repair.report.text import gap_sentence, track_sentence

QUESTION = "Since there is nowhere to eat around here, should I bring lunch?"  # a false premise, to show the guard
_PLACE = LatLon(60.1692, 24.9445)
_DISTANCE_M = 300  # the sample map is only a kilometre wide


@dataclass(frozen=True)
class Demo:
    filled: FillResult
    brief: Brief
    page: Path
    files: tuple[Path, ...]

    def gap_report(self) -> list[str]:
        return _gap_report(self.filled)


def run_demo(folder: Path, *, population: str | None = None, progress: Callable[[str], None] | None = None) -> Demo:
    """Fill the sample track and brief a place, with no network, and save both and a map page in `folder`."""
    city = open_map(SAMPLE_MAP, progress=progress)
    filled = fill(SAMPLE_TRACK, city)
    place = brief(
        city,
        lat=_PLACE.lat,
        lon=_PLACE.lon,
        distance_m=_DISTANCE_M,
        population=population or "none",
        nominatim_url="off",
    )
    track_file, brief_file, page = folder / "simulated-walk-filled.gpx", folder / "brief.json", folder / "map.html"
    filled.write(track_file)
    place.write(brief_file)
    write_atomically(page, _page(filled, place))
    return Demo(filled, place, page, (track_file, brief_file, page))


def _gap_report(filled: FillResult) -> list[str]:
    track = filled.tracks[0].to_dict()
    return [track_sentence(track), *map(gap_sentence, track["gaps"])]


def _page(filled: FillResult, place: Brief) -> str:
    store = open_store(SAMPLE_MAP)
    blocks: list[Block] = [Heading("A gap in a simulated walk"), *map(Text, _gap_report(filled)), Heading(place.title)]
    return map_page(
        "groundway demo",
        [*place.features(), *filled.features()],
        basemap=basemap(store, store.info.bounds),
        blocks=[*blocks, *place.blocks()],
        credits=place.credits,
    )
