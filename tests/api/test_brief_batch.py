import pytest

import groundway as gw
from groundway.places.briefs import batch as brief_batch


def test_a_large_or_parallel_batch_is_kept_from_overpass():
    with pytest.raises(gw.InputError, match="More than 25 points"):
        gw.briefs(gw.open_map(), points=((60.17, 24.94) for _ in range(10**9)))
    with pytest.raises(gw.InputError, match="parallel"):
        gw.briefs(gw.open_map(), points=[(60.17, 24.94)], jobs=2)
    rows = list(gw.briefs(gw.open_map(), points=iter([(60.17, 24.94)] * 2)))
    assert ["offline" in row["error"] for row in rows] == [True, True]


def test_an_unexpected_fault_costs_only_its_own_point(helsinki_path, monkeypatch):
    def survey(street_map, point, options, real=brief_batch.Survey):
        return real(street_map, point, options) if point.lat == 60.17 else 1 / 0

    monkeypatch.setattr(brief_batch, "Survey", survey)
    first, second = gw.briefs(gw.open_map(helsinki_path), points=[(60.171, 24.944), (60.17, 24.944)], distance_m=100)
    assert "ZeroDivisionError" in first["error"] and second["poi_total"] > 0
