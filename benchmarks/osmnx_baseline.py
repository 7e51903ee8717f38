"""The published brief on OSMnx, NetworkX and GeoPandas: the peer in brief_vs_osmnx.py.

It shares no code with groundway. The extract is loaded and indexed once, which is kinder to it than the published
notebook's live queries at every click.
"""

from itertools import count, groupby
from pathlib import Path

import geopandas as gpd
import networkx as nx
import osmium
import osmnx as ox
import shapely
from shapely.ops import substring

NOT_WALKED = {
    "abandoned", "bus_guideway", "construction", "cycleway", "motorway", "motorway_link", "no",
    "planned", "platform", "proposed", "raceway", "razed", "rest_area", "services",
}  # fmt: skip
BARRED = {"area": "yes", "access": "private", "service": "private", "foot": "no"} | dict.fromkeys(
    ["sidewalk", "sidewalk:both", "sidewalk:left", "sidewalk:right"], "separate"
)
POI_KEYS = ["amenity", "shop", "leisure"]


def write_xml(extract: Path, folder: Path) -> None:
    """OSMnx reads only XML, and filters no ways: write all.osm and walk.osm."""
    with osmium.SimpleWriter(folder / "all.osm", overwrite=True) as writer:
        whole_ways = set()
        for item in osmium.FileProcessor(extract).with_locations():
            if item.is_way():
                if not all(node.location.valid() for node in item.nodes):
                    continue  # OSMnx fails on a relation with a clipped way
                whole_ways.add(item.id)
            if not item.is_relation() or all(part.ref in whole_ways for part in item.members if part.type == "w"):
                writer.add(item)
    with osmium.BackReferenceWriter(folder / "walk.osm", ref_src=extract, overwrite=True) as writer:
        numbers = count(1)
        for way in _ways(extract):
            tags = way.tags
            if tags["highway"] not in NOT_WALKED and all(tags.get(key) != value for key, value in BARRED.items()):
                # OSMnx refuses a way with missing nodes, so a clipped one is written in its pieces.
                for located, run in groupby(way.nodes, lambda node: node.location.valid()):
                    if located and len(nodes := [node.ref for node in run]) > 1:
                        writer.add_way(way.replace(id=next(numbers), nodes=nodes))


def _ways(extract: Path):
    return (
        osmium.FileProcessor(extract)
        .with_locations()
        .with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
        .with_filter(osmium.filter.KeyFilter("highway"))
    )


class Baseline:
    def __init__(self, folder: Path) -> None:
        graph = ox.graph_from_xml(folder / "walk.osm", bidirectional=True)
        self.graph = ox.convert.to_undirected(ox.project_graph(graph))
        self.crs = self.graph.graph["crs"]
        self.junctions = ox.graph_to_gdfs(self.graph, edges=False)
        tags = dict.fromkeys([*POI_KEYS, "building"], True)
        features = ox.features_from_xml(folder / "all.osm", tags=tags)
        features = features.reindex(columns=[*tags, "building:part", "geometry"]).to_crs(self.crs)

        category = features[POI_KEYS].bfill(axis=1).iloc[:, 0]
        is_poi = category.notna() & ~category.isin(["outdoor_seating", "outdoor"])
        self.pois = gpd.GeoDataFrame({"category": category[is_poi]}, geometry=features[is_poi].representative_point())
        is_building = features["building"].notna() & (features["building"] != "no") & features["building:part"].isna()
        self.buildings = features.geometry[is_building & (features.area >= 15)]
        for table in (self.junctions, self.pois, self.buildings):
            table.sindex.query(shapely.Point(0, 0))

    def brief(self, lat: float, lon: float, distance_m: float, block_depth_m: float = 40) -> dict:
        point = ox.projection.project_geometry(shapely.Point(lon, lat), to_crs=self.crs)[0]
        start = self.junctions.index[self.junctions.sindex.nearest(point)[1, 0]]
        streets = gpd.GeoSeries(self.reached_streets(start, distance_m))
        area = streets.buffer(block_depth_m).union_all().buffer(-block_depth_m / 4)
        pois = self.pois.iloc[self.pois.sindex.query(area, predicate="contains")]
        touching = self.buildings.iloc[self.buildings.sindex.query(area, predicate="intersects")]
        inside = touching[touching.centroid.within(area)]
        return {
            "road_length_m": streets.length.sum(),
            "catchment_area_m2": area.area,
            "poi_total": len(pois),
            "poi_by_category": pois["category"].value_counts().to_dict(),
            "building_count": len(inside),
            "building_footprint_m2": inside.area.sum(),
            "building_coverage_ratio": touching.make_valid().intersection(area).area.sum() / area.area,
        }

    def reached_streets(self, start: int, distance_m: float) -> list:
        walk_m = nx.single_source_dijkstra_path_length(self.graph, start, cutoff=distance_m, weight="length")
        streets = []
        for near, far, street in self.graph.edges(walk_m, data=True):
            line = street["geometry"]
            if far not in walk_m:
                junction = self.graph.nodes[near]
                if shapely.Point(junction["x"], junction["y"]).distance(shapely.Point(line.coords[0])) > 0.01:
                    line = line.reverse()
                line = substring(line, 0, distance_m - walk_m[near])
            streets.append(line)
        return streets
