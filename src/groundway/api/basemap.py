"""The map itself as a picture, for a front end to draw results on."""

from importlib.resources import files
from pathlib import Path

from groundway.core.geo.frame import Box
from groundway.maps.basemap import basemap, principal_place
from groundway.maps.sources import Map
from groundway.render.svg import GROUPS, ROLES, basemap_svg

__all__ = ["GROUPS", "ROLES", "STYLES", "map_title", "streets_svg"]

STYLES = Path(str(files("groundway.render") / "static"))


def streets_svg(street_map: Map, box: Box, width_px: int, height_px: int) -> str:
    return basemap_svg(basemap(street_map.covering(box), box), box, width_px, height_px)


def map_title(street_map: Map) -> str:
    """Its chief town, since an extract's file name often says nothing."""
    return (street_map.store and principal_place(street_map.store)) or "The loaded map"
