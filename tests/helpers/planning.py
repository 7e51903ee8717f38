"""Gaps drawn in metres, small sets of cases, and a model that plans correctly from its prompt alone."""

import heapq
import json
import math
import re
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np

from groundway.core.geo.lines import distances_along, points_at
from groundway.repair.method import Fixes, Gap

START_2025_S = datetime(2025, 3, 1, tzinfo=UTC).timestamp()
_POINT = r"(-?\d+\.\d+),(-?\d+\.\d+)"


def fixes_along(sketch, *corners, spacing_m=10, speed_m_s=5, start_s=START_2025_S):
    line = np.array(corners, float)
    stops = np.arange(0, distances_along(line)[-1] + 1e-6, spacing_m)
    return Fixes(*sketch.frame.to_lat_lon(points_at(line, stops)), start_s + stops / speed_m_s)


def gap_between(sketch, before, after, activity="driving", seconds=80, **extras):
    """`before` and `after` are lists of corners."""
    first = fixes_along(sketch, *before)
    return Gap(activity, first, fixes_along(sketch, *after, start_s=first.time_s[-1] + seconds), **extras)


def in_metres(sketch, candidate):
    return sketch.frame.to_xy(candidate.lat, candidate.lon)


def write_trace(path, fixes):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = zip(fixes.time_s, fixes.lat, fixes.lon, strict=True)
    lines = [f"{datetime.fromtimestamp(time, UTC).isoformat()},{lat:.7f},{lon:.7f}" for time, lat, lon in rows]
    path.write_text("\n".join(["time,lat,lon", *lines]) + "\n")


def write_region(folder, sketch, traces=2):
    """A grid's map, and traces that run east along its rows and then north, each with a gap at the corner."""
    import osmium

    cases = []
    for number in range(traces):
        row = 100 * (number + 1)
        write_trace(folder / "traces" / f"{number}.csv", fixes_along(sketch, (0, row), (500, row), (500, 900)))
        case = {"id": f"{folder.name}/{number}/small", "trace": f"traces/{number}.csv", "start": 35, "end": 65}
        cases.append(json.dumps(case | {"activity": "driving", "gap": "small"}))
    (folder / "cases.jsonl").write_text("\n".join(cases) + "\n")
    drawn = sketch.save(folder / "drawn.osm")
    with osmium.SimpleWriter(folder / "map.osm.pbf") as writer:
        for element in osmium.FileProcessor(drawn):
            writer.add(element)
    drawn.unlink()
    return folder


def careful_reader(messages):
    """For ScriptedModel: answers both stages of two-stage, knowing nothing but the text of the prompt."""
    task = messages[-1].content
    return _coordinates(task) if task.startswith("Road ") else _plan(task)


def _apart(first, second):
    return math.hypot(first[0] - second[0], (first[1] - second[1]) * math.cos(math.radians(first[0])))


def _plan(task):
    places = {name: (float(lat), float(lon)) for name, lat, lon in re.findall(rf"^(\w+):? {_POINT}", task, re.M)}
    on_foot = re.search(r"^Activity: (walking|hiking)", task, re.M)
    moves = {name: [] for name in places}
    for road, about, listed in re.findall(r"^(R\d+) (.*):([^:|\n]*)(?:\|.*)?$", task, re.M):
        for first, second in pairwise(re.sub(r"\(.*?\)", "", listed).split()):
            moves[first].append((second, road))
            if on_foot or "oneway" not in about.rpartition('"')[2]:
                moves[second].append((first, road))
    queue, seen = [(0.0, "START", [])], set()
    while queue:
        length, here, hops = heapq.heappop(queue)
        if here == "END":
            return {"steps": _steps(hops, places)}
        if here not in seen:
            seen.add(here)
            for there, road in moves[here]:
                heapq.heappush(
                    queue, (length + _apart(places[here], places[there]), there, [*hops, (road, here, there)])
                )
    return "The roads don't join START to END."


def _steps(hops, places):
    steps = []
    for road, here, there in hops:
        if not steps or steps[-1]["road"] != road:
            steps.append({"road": road, "from": here, "description": "follow it"})
        (lat, lon), (to_lat, to_lon) = places[steps[-1]["from"]], places[there]
        angle = math.degrees(math.atan2((to_lon - lon) * math.cos(math.radians(lat)), to_lat - lat))
        steps[-1] |= {"to": there, "direction": ["N", "NE", "E", "SE", "S", "SW", "W", "NW"][round(angle / 45) % 8]}
    return steps


def _coordinates(task):
    *road, here, target = [(float(lat), float(lon)) for lat, lon in re.findall(rf"\[{_POINT}\]", task)]
    first, last = _position(road, here), _position(road, target)
    between = [point for index, point in enumerate(road) if min(first, last) < index < max(first, last)]
    return {"points": [here, *(between if first < last else between[::-1]), target]}


def _position(road, point):
    """How far along the road's points the nearest spot is."""
    line = (np.array(road) - point) * [1, math.cos(math.radians(point[0]))]
    steps = np.diff(line, axis=0)
    shares = (-(line[:-1] * steps).sum(1) / np.maximum((steps**2).sum(1), 1e-20)).clip(0, 1)
    nearest = np.hypot(*(line[:-1] + shares[:, None] * steps).T).argmin()
    return nearest + shares[nearest]
