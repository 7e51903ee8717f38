"""From a point on a map to its brief."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from groundway.core import net
from groundway.core.errors import InputError, LimitError, ServiceError
from groundway.core.geo.sphere import LatLon, distance_m
from groundway.maps.sources import Map
from groundway.maps.store import MapStore
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.fields import published_fields, with_new_fields
from groundway.places.briefs.geometry import Evidence
from groundway.places.briefs.options import BriefOptions
from groundway.places.briefs.surroundings import study_surroundings
from groundway.places.briefs.warnings import warnings_for
from groundway.places.catchments.catchment import find_catchment
from groundway.places.catchments.contents import buildings_in, pois_in
from groundway.places.names import nominatim
from groundway.places.names.location import Location, location_on_map
from groundway.places.overlays.layers import estimate

MAX_ENTRANCES, MAX_ENTRANCE_M = 50, 1000


def survey(street_map: Map, point: LatLon, options: BriefOptions, entrances: Sequence[LatLon] = ()) -> Brief:
    """Find the catchment, count what it holds, and say what the figures can't be trusted for."""
    _check_entrances(point, entrances, options)
    catchment = find_catchment(street_map, point, entrances, options)
    store, frame, area_deg = catchment.store, catchment.frame, catchment.frame.unproject(catchment.area)
    pois, buildings = (
        pois_in(store, frame, catchment.area, published=options.published),
        buildings_in(store, frame, catchment.area),
    )
    residents = options.population.residents(area_deg)
    location, naming_faults = _locate(store, point, options.nominatim_url)
    surroundings = None if options.published else study_surroundings(catchment, pois, buildings, options)
    warnings = warnings_for(catchment, pois, buildings, residents, surroundings, options) + naming_faults
    credits = [store.info.credit]
    credits += [options.population.credit] if options.population.credit and residents.count is not None else []
    credits += [nominatim.CREDIT] if location["source"] == "Nominatim" else []

    fields = published_fields(catchment, pois, buildings, residents, location, options)
    if surroundings:
        fields = with_new_fields(fields, catchment, residents, location, surroundings, options) | {
            "estimates": {layer.name: estimate(layer, area_deg) for layer in options.layers},
            "warnings": warnings,
            "data": {"map_date": store.info.data_date, "map_hash": store.info.sha256[:12], "credits": credits},
        }
    edges, from_m, to_m = catchment.reached
    evidence = Evidence(
        store=store,
        frame=frame,
        distance_m=options.distance_m,
        starts=tuple(catchment.walk.starts),
        area=catchment.area,
        street_lines=catchment.lines,
        street_way_ids=catchment.walk.network.way_id[edges],
        street_lengths_m=to_m - from_m,
        pois=pois,
        buildings=buildings,
        surroundings=surroundings,
        warnings=tuple(warnings),
        credits=tuple(credits),
        inputs=(*options.sources, *([str(street_map.path)] if street_map.path else [])),
    )
    return Brief(fields, surroundings and surroundings.places, evidence)


def _check_entrances(point: LatLon, entrances: Sequence[LatLon], options: BriefOptions) -> None:
    if entrances and options.published:
        raise InputError("The published brief has one start. Leave out --published or --entrance.")
    if len(entrances) > MAX_ENTRANCES:
        raise LimitError(f"{len(entrances)} entrances are more than {MAX_ENTRANCES}. Give fewer.")
    for entrance in entrances:
        if distance_m(*point, *entrance) > MAX_ENTRANCE_M:
            raise LimitError(
                f"The entrance {entrance.lat},{entrance.lon} is over {MAX_ENTRANCE_M} m from the point. "
                "Give entrances of the same place."
            )


def _locate(store: MapStore, point: LatLon, nominatim_url: str | None) -> tuple[Location, list[str]]:
    """The map's names for the point or, if it names no city, Nominatim's; and what went wrong in asking."""
    names = location_on_map(store, point)
    location = {**names, "source": "map" if any(names.values()) else None}
    if names["city"] or nominatim_url is None:
        return location, []
    try:
        found = nominatim.reverse(point, nominatim_url)
    except ServiceError as error:
        never_asked = net.is_offline() and not net.is_loopback(urlsplit(nominatim_url).hostname)
        return location, [] if never_asked else [f"The place name is unknown. {error}"]
    if not any(found.values()):
        return location, []
    return {**{level: names[level] or found[level] for level in names}, "source": "Nominatim"}, []
