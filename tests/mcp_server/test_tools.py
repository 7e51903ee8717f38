"""The official client, over standard input and output."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from groundway.core.errors import InputError
from groundway.mcp_server.folders import Folders

from helpers.web import SCRIPT, town, track_csv


def test_the_client_calls_every_tool(tmp_path):
    sketch, folder = town(), tmp_path / "work"
    for number in range(50):
        sketch.node((290, 200 + number), shop=f"kind_{number}")
    for number in range(55):
        sketch.node((305, 301 + number), amenity="bench")
    sketch.node((500, 305), amenity="hospital", name="General")
    folder.mkdir()
    for place in (folder, tmp_path):
        (place / "walk.csv").write_text(track_csv(sketch))
    arguments = ["-m", "groundway", "mcp", "--map", str(sketch.save(tmp_path / "town.osm")), "--folder", str(folder)]

    def at(x, y):
        return "{},{}".format(*sketch.point(x, y))

    async def session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools if tool.output_schema} == {"fill", "brief", "query", "check", "route"}

            filled = await call("fill", track="walk.csv", output="filled.gpx")
            assert (filled["filled_count"], filled["truncated"]) == (1, []) and SCRIPT in filled["gaps"][0]["streets"]
            assert "<trkpt" in (folder / "filled.gpx").read_text()

            brief = await call("brief", place=at(300, 300), distance_m=300, output="brief.json")
            assert (brief["poi_by_category"]["cafe"], brief["residents"]) == (4, None)
            assert brief["truncated"] == ["poi_by_category: only the first 40 of 54 are shown"]
            assert "hospital" in brief["poi_by_category"] and "bench" not in brief["poi_by_category"]

            found = await call("query", place=brief["brief_id"], query={"ask": "nearest", "kinds": ["supermarket"]})
            assert [(place["name"], round(place["walk_m"])) for place in found["places"]] == [("Market", 60)]
            listed = await call("query", place=at(300, 300), query={"kinds": ["bench", "hospital"], "limit": 100})
            assert listed["truncated"] and listed["places"][-1]["name"] == "General"

            for source in (brief["brief_id"], "brief.json"):
                checked = await call("check", brief=source, text="There are 4 cafés. There are 9 supermarkets.")
                assert [claim["verdict"] for claim in checked["claims"]] == ["contradicted", "supported"]

            route = await call("route", start=at(0, 200), end=at(600, 200), prefer="past cafés", max_detour=1.5)
            assert (route["length_m"], route["shortest_length_m"]) == pytest.approx((800, 600), abs=2)

            assert "outside" in await call("fill", track="../walk.csv")
            assert "outside" in await call("check", brief=str(tmp_path / "town.osm"), text="Hello.")
            assert "outside" in await call("route", start=at(0, 0), end=at(100, 0), output="../route.gpx")
            assert "exists" in await call("fill", track="walk.csv", output="walk.csv")
            assert "takes no 'wish'" in await call("route", start=at(0, 0), end=at(100, 0), wish="no stairs")
            assert "too long" in await call("brief", place=at(0, 0), output="x" * 300 + ".json")
            assert "5000" in await call("brief", place=at(0, 0), distance_m=1e6)

    asyncio.run(session())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["town.osm", "walk.csv", "work"]


@pytest.mark.parametrize("name", ["../other.gpx", "../work-2/a.gpx", "link.gpx", "linked/other.gpx", "a\0.gpx"])
def test_no_name_or_link_leads_out_of_the_folders(tmp_path, name):
    (folder := tmp_path / "work").mkdir()
    (tmp_path / "other.gpx").touch()
    (folder / "link.gpx").symlink_to(tmp_path / "other.gpx")
    (folder / "linked").symlink_to(tmp_path)
    for use in (Folders([folder]).to_read, Folders([folder]).to_write):
        with pytest.raises(InputError, match="outside"):
            use(name)


def test_with_no_folder_no_file_is_touched(tmp_path):
    with pytest.raises(InputError, match="`folder`"):
        Folders([]).to_write(str(tmp_path / "a.gpx"))
