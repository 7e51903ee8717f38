"""Ask the map a typed question."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from groundway.core.errors import InputError
from groundway.core.files import PathLike
from groundway.core.json_files import first_problem
from groundway.facts.answers import answer
from groundway.facts.query import Query, Selection, When
from groundway.facts.source import Source
from groundway.language.writing.results import QueryResult
from groundway.maps.sources import Map
from groundway.places.briefs.brief import Brief, as_brief

__all__ = ["Query", "QueryResult", "Selection", "When", "query"]


def query(
    brief: Brief | Mapping[str, Any] | PathLike,
    asked: Query | Mapping[str, Any] | None = None,
    *,
    street_map: Map | None = None,
    **fields: Any,
) -> QueryResult:
    """Count, list or find the places around a brief's point, each with its walk.

    Args:
        brief: A `Brief`, its dict, or its JSON file.
        asked: A `Query`, or its fields as a dict.
        street_map: With the map, the search goes beyond the brief's reach and may start from another `origin`.
        fields: A `Query`'s fields, as keywords.

    Returns:
        The value, the named places with their walks, and a sentence. What the brief doesn't hold is None, never zero.

    Example:
        >>> found = gw.query(brief, ask="nearest", kinds=["pharmacy"], street_map=street_map)
        >>> found.places[0].name, found.places[0].walk_m
    """
    try:
        typed = Query.model_validate({**dict(asked or {}), **fields})
    except ValidationError as error:
        raise InputError(f"The query can't be used ({first_problem(error)}). See the fields of Query.") from error
    source = Source.of(as_brief(brief), street_map)
    return QueryResult(answer(typed, source), tuple(source.brief.credits))
