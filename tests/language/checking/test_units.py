import pytest

from groundway.api.brief import brief
from groundway.api.check import check
from groundway.maps.sources import open_map

from helpers.osm import Sketch


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("There is a school within two minutes and a pharmacy within five.", "supported"),
        ("There is a school within two minutes and a pharmacy within three.", "contradicted"),
        ("There is a school within 0.2 km and a pharmacy within 0.4.", "supported"),
    ],
)
def test_a_bare_limit_has_the_unit_of_the_one_before_it(tmp_path, text, verdict):
    sketch = Sketch()
    sketch.street((-2000, 0), (2000, 0), name="High Street")
    sketch.node((100, 5), amenity="school")
    sketch.node((350, 5), amenity="pharmacy")
    place = brief(open_map(sketch.save(tmp_path / "map.osm")), **sketch.point(0, 0)._asdict(), population="none")
    assert check(place, text).claims[-1].verdict == verdict
