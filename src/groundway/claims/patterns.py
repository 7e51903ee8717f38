"""Where things gather inside the catchment: "the shops cluster to the west"."""

from collections.abc import Iterator

from groundway.claims.facts import Facts
from groundway.claims.findings import Finding, found
from groundway.claims.moods import STATED
from groundway.claims.terms import Sentence

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")


def check_clusters(sentence: Sentence, facts: Facts) -> Iterator[Finding]:
    for place in sentence.having("topic"):
        if sentence[place].role("topic") != "clusters" or sentence[place].mood != STATED:
            continue
        clause = [sentence[at] for at in sentence.clause(place)]
        built = any(term.role("noun") == "buildings" or term.role("measure") == "coverage" for term in clause)
        layer = "building_coverage" if built else "destinations"
        # The clusters are of all destinations together, so they say nothing of one kind, such as bars.
        one_kind = any(term.role("thing") not in ("", "points of interest", "shops") for term in clause)
        field = f"clusters.layers.{layer}"
        hot_cells, actual = facts.number(f"{field}.hot_cells"), facts.get(f"{field}.hot_direction")
        stated = next((term.role("direction") for term in clause if term.has("direction")), None)
        denied = any(term.has("negation") or term.role("amount") == "none" for term in clause)
        if hot_cells is None or one_kind or (denied and stated):
            continue
        if denied:
            yield found(sentence[place], not hot_cells, f"{field}.hot_cells", facts.cluster_sentence(layer))
        elif stated:
            yield found(sentence[place], _lies(stated, actual), f"{field}.hot_direction", facts.cluster_sentence(layer))


def _lies(stated: str, actual: object) -> bool | None:
    """The brief places only the largest cluster, so just the far side of the compass is wrong."""
    if stated == actual:
        return True
    if stated not in _COMPASS or actual not in _COMPASS:
        return None
    return False if (_COMPASS.index(stated) - _COMPASS.index(str(actual))) % 8 in (3, 4, 5) else None
