"""Maps: open one, download one, and look after the compiled ones."""

from pathlib import Path

from groundway.core.files import PathLike, user_path
from groundway.core.progress import Progress, silent
from groundway.maps.cache import cached_maps, clear_maps
from groundway.maps.heights import Heights, open_heights
from groundway.maps.sources import Map, open_map, open_store
from groundway.maps.store import MapInfo

__all__ = [
    "Heights", "Map", "MapInfo", "cached_maps", "clear_maps", "download_map", "open_heights", "open_map", "open_store",
]  # fmt: skip


def download_map(name: str, output: PathLike = ".", *, progress: Progress = silent) -> Path:
    """Download a region's extract from Geofabrik, and check it against its checksum.

    Args:
        name: A country or region, such as "monaco" or "us/oregon".
        output: A file, or a folder to put it in.
        progress: Gets a line of text now and then.

    Returns:
        The file, as in `gw.open_map(gw.download_map("monaco"))`.
    """
    from groundway.maps.services.geofabrik import download_region, find_region

    region, target = find_region(name), user_path(output)
    if target.is_dir() or not target.suffix:
        target /= f"{Path(region.id).name}.osm.pbf"
    download_region(region, target, progress)
    return target
