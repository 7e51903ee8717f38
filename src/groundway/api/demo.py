"""The demo: one gap, one place, a question and a claim in central Helsinki, from files that ship with the package."""

from dataclasses import dataclass
from pathlib import Path

from groundway.api.brief import Brief, brief
from groundway.api.fill import FillResult, fill
from groundway.api.samples import SAMPLE_MAP, SAMPLE_TRACK
from groundway.core.files import write_atomically
from groundway.core.geo.sphere import LatLon
from groundway.core.progress import Progress, silent
from groundway.maps.basemap import basemap
from groundway.maps.sources import Map, open_map, open_store
from groundway.render.blocks import Block, Heading, Text
from groundway.render.pages import map_page

QUESTIONS = ("Where is the nearest pharmacy?", "How many cafés are within three minutes?")
LISTING = "There are plenty of restaurants nearby. There are 12 pharmacies within 100 metres."
_PLACE = LatLon(60.1692, 24.9445)
_DISTANCE_M = 300  # the sample map is only a kilometre wide


@dataclass(frozen=True)
class Demo:
    street_map: Map
    filled: FillResult
    brief: Brief
    page: Path
    files: tuple[Path, ...]


def run_demo(folder: Path, *, population: str | None = None, progress: Progress = silent) -> Demo:
    """Fill the sample track and brief a place, with no network, and save both and a map page in `folder`."""
    city = open_map(SAMPLE_MAP, progress=progress)
    filled = fill(SAMPLE_TRACK, city)
    place = brief(city, lat=_PLACE.lat, lon=_PLACE.lon, distance_m=_DISTANCE_M, population=population or "none")
    track_file, brief_file, page = folder / "simulated-walk-filled.gpx", folder / "brief.json", folder / "map.html"
    filled.write(track_file)
    place.write(brief_file)
    write_atomically(page, _page(filled, place))
    return Demo(city, filled, place, page, (track_file, brief_file, page))


def _page(filled: FillResult, place: Brief) -> str:
    store = open_store(SAMPLE_MAP)
    blocks: list[Block] = [Heading("A gap in a simulated walk"), Text(filled.to_text()), Heading(place.title)]
    return map_page(
        "groundway demo",
        [*place.features(), *filled.features()],
        basemap=basemap(store, store.info.bounds),
        blocks=[*blocks, *place.blocks()],
        credits=place.credits,
    )
