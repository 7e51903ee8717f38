"""GeoJSON as an SVG map. The colours are in static/map.css, which the web app shares."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from groundway.core.geo.arrays import Floats
from groundway.core.geo.frame import Box
from groundway.render.blocks import Feature
from groundway.render.labels import map_labels, place_labels
from groundway.render.markup import asset, escape
from groundway.render.view import View, features_box, parts

OSM_CREDIT = "© OpenStreetMap contributors"
# In drawing order, with the legend's words.
ROLES = {
    "catchment": "Catchment",
    "circle": "Straight-line circle",
    "reached": "Streets in reach",
    "truth": "True path",
    "shortest": "Shortest route",
    "alternative": "Alternative",
    "recorded": "Recorded",
    "open": "Left open",
    "inferred": "Inferred",
    "route": "Route",
    "poi": "Point of interest",
    "origin": "Chosen point",
}
# A point of interest may have a `group`, and then also a `name` to show and a `rank` among names, the least first.
GROUPS = {
    "groceries": "Food shops",
    "eating": "Eating and drinking",
    "health": "Health",
    "education": "Schools and libraries",
    "transport": "Public transport",
    "outdoors": "Parks and sport",
    "sights": "Culture and hotels",
    "other": "Other shops and services",
    "furniture": "Street furniture, parking",
}
WIDTH, HEIGHT = 960, 760
_BASE_KINDS = ("green", "water", "river", "coast", "building", "rail", "path", "street", "major")
_CASED_KINDS = ("street", "major")
_CASED_ROLES = ("inferred", "route")
_STREET_WIDTH_M = 7


def basemap_svg(basemap: Sequence[Feature], box: Box, width: int, height: int) -> str:
    """The streets of exactly `box`, to lie under a web map."""
    view = View.fitting(box, width, height, margin=1)
    return _standalone(view, draw_basemap(basemap, view))


def fitted_view(features: Sequence[Feature], basemap: Sequence[Feature]) -> View:
    box = features_box(features) or features_box(basemap) or Box(-60, -180, 70, 180)
    return View.fitting(box, WIDTH, HEIGHT)


def draw_basemap(basemap: Sequence[Feature], view: View, under: str = "") -> str:
    """`under` is SVG to go over the streets and under their names."""
    found = [(feature["properties"], *part) for feature in basemap for part in parts(feature.get("geometry"))]
    layers: dict[tuple[str, str], list[Floats]] = defaultdict(list)
    named, districts = [], []
    for (properties, shape, _), pixels in zip(found, view.scattered([points for *_, points in found]), strict=True):
        layers[properties.get("kind"), shape].append(pixels)
        if properties.get("name") and shape == "line" and properties.get("kind") in _CASED_KINDS:
            named.append((str(properties["name"]), pixels))
        if properties.get("kind") == "district":
            districts.append((str(properties["name"]), pixels))
    paths = {key: _path(key[1], lines) for key, lines in layers.items()}

    def layer(kind: str, shape: str, extra: str = "") -> str:
        data = paths.get((kind, shape))
        return f'<path class="base-{kind} {shape}{extra}" d="{data}"/>' if data else ""

    ground = [layer(kind, shape) for kind in _BASE_KINDS if kind not in _CASED_KINDS for shape in ("area", "line")]
    streets = [layer(kind, "line", extra) for extra in (" casing", "") for kind in _CASED_KINDS]
    street_px = min(max(_STREET_WIDTH_M / view.metres_per_pixel, 0.8), 12)
    labels = map_labels(districts, named, view)
    return f'<g style="--street:{street_px:.1f}px">{"".join(ground + streets)}{under}</g>{labels}'


def draw_features(features: Sequence[Feature], view: View) -> str:
    order = list(ROLES)
    drawn, names = [], []
    for feature in sorted(features, key=lambda feature: order.index(_role(feature))):
        about = feature.get("properties") or {}
        role, label = _role(feature), about.get("label")
        look = f"role-{role}" + (f" grouped group-{about['group']}" if about.get("group") in GROUPS else "")
        paths: dict[str, str] = defaultdict(str)
        for shape, points in parts(feature.get("geometry")):
            paths[shape] += _path(shape, [pixels := view.pixels(points)])
            names += [(about["rank"], about["name"], pixels[0])] if about.get("group") and about.get("name") else []
        title = f"<title>{escape(label)}</title>" if label else ""
        for shape, data in paths.items():
            if shape == "point" or role in _CASED_ROLES:
                drawn.append(f'<path class="{look} {shape} halo" d="{data}"/>')
            drawn.append(f'<path class="{look} {shape}" d="{data}">{title}</path>')
    return "".join(drawn) + place_labels((name, xy) for _, name, xy in sorted(names, key=lambda each: each[0]))


def legend_entries(features: Sequence[Feature]) -> list[tuple[str, str]]:
    """For each role on the map, a sample in a box of 28 by 14, and its words."""
    samples = {"point": "M14 7h0", "line": "M3 7h22", "area": "M3 2h22v10h-22z"}
    shapes: dict[str, str] = {}
    for feature in features:
        for shape, _ in parts(feature.get("geometry")):
            role = _role(feature)
            if shapes.get(role, "point") == "point":
                shapes[role] = "point" if role == "origin" else shape
    groups = {(feature.get("properties") or {}).get("group") for feature in features}
    looks = {f"{role} {shapes[role]}": words for role, words in ROLES.items() if role in shapes}
    if not groups.isdisjoint(GROUPS):
        looks.pop("poi point", None)
        looks |= {f"poi grouped group-{group} point": words for group, words in GROUPS.items() if group in groups}
    return [(f'<path class="role-{look}" d="{samples[look.split()[-1]]}"/>', words) for look, words in looks.items()]


def _role(feature: Feature) -> str:
    role = (feature.get("properties") or {}).get("role")
    return role if role in ROLES else "recorded"


def _path(shape: str, lines: Sequence[Floats]) -> str:
    # Steps between rounded points are short to write, and their errors don't add up.
    hundredths = np.rint(np.concatenate(lines) * 100)
    points, steps = (hundredths / 100).tolist(), (np.diff(hundredths, axis=0) / 100).tolist()
    data, start = [], 0
    for line in lines:
        moves = " ".join(f"{x:g} {y:g}" for x, y in steps[start : start + len(line) - 1]) or "0 0"
        data.append(f"M{points[start][0]} {points[start][1]}l{moves}{'z' if shape == 'area' else ''}")
        start += len(line)
    return "".join(data)


def _standalone(view: View, content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="gw-map" role="img" viewBox="0 0 {view.width} {view.height}" '
        f'width="{view.width}" height="{view.height}"><style>{asset("map.css")}</style>'
        f'<rect class="land" width="100%" height="100%"/>{content}</svg>'
    )
