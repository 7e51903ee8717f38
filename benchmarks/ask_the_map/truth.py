"""The oracle behind the model-labelled cases: walks from a point to the places of an OpenStreetMap extract.

It imports nothing of groundway. Reasonable programs differ on which ways are walkable and on where an area is
entered, so each walk is measured on a cautious and on a generous network, to the nearest point and to the middle of
the place, and the spread is kept beside the best estimate.

    python truth.py DATA_FOLDER monaco 43.7384,7.4246 [KIND...]
"""

import argparse
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import osmium
import shapely
from pyproj import Proj
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra

METRES_A_MINUTE = 80
STREETS = {"primary", "secondary", "tertiary", "residential", "unclassified", "living_street", "service", "road"}
PATHS = {"pedestrian", "footway", "path", "steps", "track", "elevator", "corridor"}
DOUBTFUL = {"trunk", "cycleway", "bridleway", "platform"}
FOOT_ALLOWED = {"yes", "designated", "permissive"}

# kind: (tags that surely are one, tags that a reader might also count)
KINDS = {
    **{
        value: (f"{key}={value}", "")
        for key, values in {
            "amenity": "pharmacy bank cinema theatre library police post_office post_box toilets fuel taxi dentist "
            "veterinary charging_station drinking_water bicycle_rental bicycle_parking car_rental fire_station "
            "marketplace nightclub recycling bench fountain kindergarten townhall car_wash fast_food casino "
            "bus_station hospital school place_of_worship parking telephone driving_school courthouse",
            "shop": "butcher hairdresser florist books optician clothes shoes greengrocer bicycle car_repair "
            "jewelry pet toys furniture travel_agency mobile_phone convenience tobacco",
            "tourism": "museum viewpoint hostel artwork",
            "leisure": "playground marina dog_park stadium",
            "natural": "beach",
        }.items()
        for value in values.split()
    },
    "atm": ("amenity=atm", "atm=yes amenity=bank"),
    "bakery": ("shop=bakery", "shop=pastry"),
    "bar": ("amenity=bar", "amenity=pub"),
    "bus_stop": ("highway=bus_stop", "public_transport=platform public_transport=stop_position amenity=bus_station"),
    "cafe": ("amenity=cafe", ""),
    "doctor": ("amenity=doctors", "amenity=clinic healthcare=doctor healthcare=centre"),
    "gym": ("leisure=fitness_centre", "leisure=sports_centre amenity=gym"),
    "hardware": ("shop=hardware", "shop=doityourself"),
    "hotel": ("tourism=hotel", "tourism=guest_house tourism=hostel tourism=motel"),
    "ice_cream": ("amenity=ice_cream", "shop=ice_cream cuisine=ice_cream"),
    "laundry": ("shop=laundry", "shop=dry_cleaning"),
    "mall": ("shop=mall", "shop=department_store"),
    "park": ("leisure=park", "leisure=garden"),
    "pub": ("amenity=pub", "amenity=bar"),
    "restaurant": ("amenity=restaurant", "amenity=fast_food"),
    "station": ("railway=station", "railway=halt railway=subway_entrance railway=train_station_entrance"),
    "supermarket": ("shop=supermarket", ""),
    "tram_stop": ("railway=tram_stop", ""),
    "university": ("amenity=university", "amenity=college"),
    "zoo": ("tourism=zoo", ""),
}
SURE = {kind: {tuple(tag.split("=")) for tag in sure.split()} for kind, (sure, _) in KINDS.items()}
MAYBE = {kind: {tuple(tag.split("=")) for tag in maybe.split()} for kind, (_, maybe) in KINDS.items()}
WANTED = set().union(*SURE.values(), *MAYBE.values())


@dataclass(frozen=True)
class Walk:
    """The walk to one place: the best estimate, and the least and most that the variants gave."""

    tags: dict
    shape: shapely.Geometry
    metres: float
    least_m: float
    most_m: float


def walkable(tags: dict, generous: bool) -> bool:
    highway = tags.get("highway", "").removesuffix("_link")
    if highway not in STREETS | PATHS | DOUBTFUL or tags.get("foot") in {"no", "private"}:
        return False
    if tags.get("foot") in FOOT_ALLOWED:
        return True
    if tags.get("access") in {"no", "private"}:
        return False
    road_tunnel = highway in STREETS and tags.get("tunnel") == "yes"
    return generous or not (highway in DOUBTFUL or road_tunnel or highway in {"elevator", "corridor"})


def in_use(tags: dict) -> bool:
    return not ({"disused", "abandoned"} & tags.keys() or tags.get("opening_hours") in {"closed", "off"})


class Network:
    """The largest connected part of some ways, each a list of (node id, x, y)."""

    def __init__(self, ways: list):
        position = {node: (x, y) for way in ways for node, x, y in way}
        index = {node: i for i, node in enumerate(position)}
        pairs = {tuple(sorted((index[a[0]], index[b[0]]))) for way in ways for a, b in pairwise(way)}
        ends = np.array(sorted(pairs))
        points = np.array(list(position.values()))
        lines = shapely.linestrings(points[ends])
        self.graph = csr_matrix((shapely.length(lines) + 1e-6, ends.T), shape=(len(index), len(index)))
        part = connected_components(self.graph, directed=False)[1]
        keep = part[ends[:, 0]] == np.bincount(part).argmax()
        self.ends, self.lines = ends[keep], lines[keep]
        self.tree = shapely.STRtree(self.lines)

    def snap(self, points):
        """Each point's nearest edge, and its walks to that edge's two ends, the step onto the edge included."""
        edges = self.tree.nearest(points)
        lines = self.lines[edges]
        along = shapely.line_locate_point(lines, points)
        return edges, np.c_[along, shapely.length(lines) - along] + shapely.distance(lines, points)[:, None]

    def walks(self, origin, points):
        (edge,), (to_ends,) = self.snap([origin])
        reach = (dijkstra(self.graph, directed=False, indices=self.ends[edge]) + to_ends[:, None]).min(axis=0)
        edges, last = self.snap(points)
        metres = (reach[self.ends[edges]] + last).min(axis=1)
        return np.where(edges == edge, shapely.distance(points, origin), metres)


class Town:
    """One extract's places and walking networks, in local metres."""

    def __init__(self, path: Path):
        self.project = None
        self.places, ways = [], []
        factory = osmium.geom.WKBFactory()
        for item in osmium.FileProcessor(str(path)).with_areas().with_filter(osmium.filter.EmptyTagFilter()):
            tags = dict(item.tags)
            wanted = not WANTED.isdisjoint(tags.items()) and in_use(tags)
            if item.is_way() and "highway" in tags:
                ways.append((tags, [(n.ref, *self.xy(n.lat, n.lon)) for n in item.nodes if n.location.valid()]))
            elif wanted and item.is_node():
                self.places.append((tags, shapely.Point(self.xy(item.lat, item.lon))))
            elif wanted and item.is_area() and item.num_rings()[0]:
                outline = shapely.from_wkb(factory.create_multipolygon(item))
                self.places.append((tags, shapely.transform(outline, lambda c: np.c_[self.project(*c.T)])))
        self.networks = [Network([way for tags, way in ways if walkable(tags, g)]) for g in (True, False)]
        # Each place's middle comes first, then points along its outline.
        samples = [
            shapely.get_coordinates([shape.representative_point(), shapely.segmentize(shape, 25)])
            for _, shape in self.places
        ]
        self.starts = np.cumsum([0] + [len(sample) for sample in samples[:-1]])
        self.points = shapely.points(np.concatenate(samples))

    def xy(self, lat: float, lon: float) -> tuple:
        self.project = self.project or Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")
        return self.project(lon, lat)

    def walks(self, origin: shapely.Point) -> list[Walk]:
        """The walk to every place, nearest first."""
        variants = []
        for network in self.networks:
            metres = network.walks(origin, self.points)
            variants += [np.minimum.reduceat(metres, self.starts), metres[self.starts]]
        found = [
            Walk(*place, row[0], row.min(), row.max())
            for place, row in zip(self.places, np.array(variants).T, strict=True)
        ]
        return sorted(found, key=lambda walk: walk.metres)


def of_kind(walks: list[Walk], kind: str, doubtful_too: bool = False) -> list[Walk]:
    if doubtful_too:
        return [walk for walk in walks if not (SURE[kind] | MAYBE[kind]).isdisjoint(walk.tags.items())]
    public = [walk for walk in walks if walk.tags.get("access") not in {"no", "private", "customers"}]
    return [walk for walk in public if not SURE[kind].isdisjoint(walk.tags.items())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds places/")
    parser.add_argument("map", help="a folder in places/")
    parser.add_argument("origin", help="LAT,LON")
    parser.add_argument("kinds", nargs="*", default=sorted(KINDS))
    args = parser.parse_args()
    town = Town(args.data / "places" / args.map / "map.osm.pbf")
    walks = town.walks(shapely.Point(town.xy(*map(float, args.origin.split(",")))))
    for kind in args.kinds:
        print(kind)
        for rank, walk in enumerate(of_kind(walks, kind)):
            if rank < 2 or walk.metres <= 10 * METRES_A_MINUTE:
                keys = ("name", "addr:street", "opening_hours", "cuisine", "wheelchair")
                details = " | ".join(walk.tags.get(key, "-") for key in keys)
                print(f"  {walk.metres:5.0f} m ({walk.least_m:.0f} to {walk.most_m:.0f})  {details}")


if __name__ == "__main__":
    main()
