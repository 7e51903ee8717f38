"""Small OSM files, drawn in metres east and north of an origin."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from groundway.core.geo.frame import Frame
from groundway.core.geo.sphere import LatLon


def _tags(tags):
    return "".join(f"<tag k={quoteattr(key)} v={quoteattr(str(value))}/>" for key, value in tags.items())


class Sketch:
    """Ways that pass through the same (x, y) share a node there."""

    def __init__(self, lat=48.0, lon=11.0):
        self.frame = Frame(LatLon(lat, lon))
        self.node_ids, self.node_tags, self.ways, self.relations = {}, {}, [], []

    def point(self, x, y):
        return LatLon(*map(float, self.frame.to_lat_lon(np.array([x, y], float))))

    def node(self, xy, **tags):
        node_id = self.node_ids.setdefault(tuple(xy), len(self.node_ids) + 1)
        self.node_tags.setdefault(node_id, {}).update(tags)
        return node_id

    def way(self, *points, **tags):
        self.ways.append(([self.node(xy) for xy in points], tags))
        return len(self.ways)

    def street(self, *points, **tags):
        return self.way(*points, **{"highway": "residential", **tags})

    def rectangle(self, west, south, east, north, **tags):
        return self.way((west, south), (east, south), (east, north), (west, north), (west, south), **tags)

    def relation(self, members, **tags):
        """`members` are (type, id, role)."""
        self.relations.append((members, tags))

    def grid(self, count=11, block_m=100, **tags):
        """Streets "Row 0", "Column 0" and so on, north and east of the origin."""
        stops = [step * block_m for step in range(count)]
        for number, fixed in enumerate(stops):
            self.street(*[(x, fixed) for x in stops], name=f"Row {number}", **tags)
            self.street(*[(fixed, y) for y in stops], name=f"Column {number}", **tags)
        return self

    def xml(self, without_nodes=()):
        lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<osm version="0.6">']
        for xy, node_id in self.node_ids.items():
            if xy not in without_nodes:
                lat, lon = self.point(*xy)
                lines.append(
                    f'<node id="{node_id}" lat="{lat:.7f}" lon="{lon:.7f}">{_tags(self.node_tags[node_id])}</node>'
                )
        for way_id, (nodes, tags) in enumerate(self.ways, 1):
            references = "".join(f'<nd ref="{node}"/>' for node in nodes)
            lines.append(f'<way id="{way_id}">{references}{_tags(tags)}</way>')
        for relation_id, (members, tags) in enumerate(self.relations, 1):
            parts = "".join(f'<member type="{kind}" ref="{ref}" role="{role}"/>' for kind, ref, role in members)
            lines.append(f'<relation id="{relation_id}">{parts}{_tags(tags)}</relation>')
        return "\n".join([*lines, "</osm>"])

    def save(self, path, without_nodes=()):
        Path(path).write_text(self.xml(without_nodes), encoding="utf-8")
        return Path(path)
