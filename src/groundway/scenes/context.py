"""What the map says of the place where a photo was taken, in a few sentences for the model."""

from groundway.core.errors import OutsideMapError
from groundway.core.geo.sphere import LatLon
from groundway.facts.answers import answer
from groundway.facts.query import Query
from groundway.facts.source import Source
from groundway.language.writing.findings import statement
from groundway.maps.sources import Map
from groundway.places.briefs.brief import Brief
from groundway.places.briefs.options import BriefOptions
from groundway.places.briefs.survey import Survey

_IN_SIGHT_M = 150  # about as far down a street as a photo shows
_QUERIES = (
    Query(ask="figure", figure="coverage"),
    Query(ask="commonest"),
    Query(ask="count", kinds=("green_space",)),
)


def facts_at(street_map: Map, point: LatLon) -> str:
    """Empty where the map has no street."""
    options = BriefOptions(_IN_SIGHT_M, nearest_limit_m=_IN_SIGHT_M, population="none", nominatim_url="off")
    try:
        source = Source(Brief.from_survey(Survey(street_map, point, options)))
    except OutsideMapError:
        return ""
    findings = (answer(query, source) for query in _QUERIES)
    return " ".join(statement(finding) for finding in findings if not finding.unknown)
