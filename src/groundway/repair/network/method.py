"""The `network` method."""

from dataclasses import replace
from itertools import accumulate, pairwise

from groundway.core.geo.sphere import great_circle
from groundway.graph.matching.anchors import MAX_SNAP_M
from groundway.graph.search import Path
from groundway.maps.access import Profile, Trait, profile_for
from groundway.maps.sources import Map
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.network.clues import UNMET_COST, Clue, clues_on
from groundway.repair.network.drawing import drawn
from groundway.repair.network.evidence import Weights
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.options import Neighbourhood, Option, free_option, history_options
from groundway.repair.network.parameters import GROUP_OF, Parameters, fitted
from groundway.repair.network.ranking import Ranked, confidence, doubts_about, rank
from groundway.repair.network.retracing import trails_within

_PATHS = 10
_SLACK = 5.0  # a path that costs this much more than the best is over a thousand times less likely
_MAX_CANDIDATES = 5
_SAME_OVERLAP = 0.93
_WIDER = 4  # how much a search grows if its ends don't connect
_LONGEST_SHORTCUT_M = 1000.0  # on wheels: a car park, a new road
_FLIGHT_STEP_M = 2000.0
_OFF_GROUND = int(Trait.BRIDGE | Trait.TUNNEL)
_REASONS = {
    "network": "the likeliest path on the network",
    "history": "a recorded stretch crosses the same ground",
    "free": "a straight line, since no mapped way fits better",
}


def recover(gap: Gap, street_map: Map, parameters: Parameters | None = None) -> Recovery:
    """The likeliest way across one gap, with its runners-up."""
    layout, parameters = GapLayout.of(gap), parameters or fitted()
    weights = parameters.weights[GROUP_OF[gap.activity]]
    if (profile := profile_for(gap.activity)) is None:
        return _flight(layout, weights, parameters)
    options, obstacle = find_options(layout, street_map, profile, weights)
    if not options:
        return Recovery((), obstacle)
    if [option.kind for option in options] == ["free"]:
        return Recovery((_unsupported_line(layout, options[0], parameters),), f"a straight line; {obstacle}")
    shortlist = _distinct(rank(options, parameters.sharpness))
    best = _candidate(layout, shortlist[0], parameters)
    # The regression is fitted on winners alone, and knows nothing of why the others lost.
    others = [_candidate(layout, ranked, parameters, best.confidence or 0.0) for ranked in shortlist[1:]]
    return Recovery((best, *others), _REASONS[shortlist[0].option.kind])


def find_options(
    layout: GapLayout,
    street_map: Map,
    profile: Profile,
    weights: Weights,
    *,
    count: int = _PATHS,
    slack: float = _SLACK,
) -> tuple[list[Option], str]:
    """Paths on the network, recorded crossings and a free line; and why the network gave none, if so."""
    paths: list[Option] = []
    clues: list[Clue] = []
    for margin_m in (layout.margin_m(), layout.margin_m() * _WIDER):
        box = layout.box(margin_m)
        store = street_map.covering(box, streets_only=not layout.gap.hints)
        trails = trails_within(layout, box)
        crossings = history_options(layout, trails, weights)
        near = Neighbourhood(layout, store, box, margin_m, profile)
        if not all(side.states for side in near.ends):
            side = "end" if near.ends[0].states else "start"
            obstacle = f"off the map: no way for {profile} within {MAX_SNAP_M:.0f} m of its {side}"
            break
        obstacle = f"no way for {profile} connects its ends within {margin_m:,.0f} m of the straight line"
        clues = clues_on(near.network, box, layout.gap.hints)
        if paths := near.options(near.evidence(trails, crossings), weights, count=count, slack=slack, clues=clues):
            break
    options = paths + crossings
    # Walkers and boats leave the network; a car or a train that seems to has left the map.
    on_map = all(store.info.bounds.contains(*point) for point in (layout.gap.start, layout.gap.end))
    may_cut_across = bool(paths) and profile not in ("train", "lift") and layout.straight_m <= _LONGEST_SHORTCUT_M
    if may_cut_across or (on_map and profile in ("walking", "hiking", "boat", "skiing")):
        options.append(free_option(layout, weights))
    for option in options if clues else ():
        path = option.path
        option.clues = {clue.words: clue.met(path.edges, path.metres) if path else 0.0 for clue in clues}
        option.cost += UNMET_COST * sum(1 - share for share in option.clues.values())
    return options, obstacle


def _distinct(ranking: list[Ranked]) -> list[Ranked]:
    kept: list[int] = []
    for place, ranked in enumerate(ranking):
        is_idle_line = ranked.option.kind == "free" and ranked.probability < 0.02
        if not kept or (
            len(kept) < _MAX_CANDIDATES and max(ranked.overlap[at] for at in kept) < _SAME_OVERLAP and not is_idle_line
        ):
            kept.append(place)
    return [ranking[place] for place in kept]


def _candidate(layout: GapLayout, ranked: Ranked, parameters: Parameters, at_most: float = 1.0) -> Candidate:
    option = ranked.option
    lat, lon = layout.frame.to_lat_lon(drawn(layout, option, parameters.shape))
    (lat[0], lon[0]), (lat[-1], lon[-1]) = layout.gap.start, layout.gap.end
    sure = min(confidence(doubts_about(layout, ranked), parameters.confidence), at_most)
    evidence = {"probability": round(ranked.probability, 3)}
    if not (option.path and option.streets):
        return Candidate(lat, lon, option.kind, sure, (), evidence, option.clues or {})
    path, evidence = option.path, option.streets.facts(option.path) | evidence
    return Candidate(lat, lon, option.kind, sure, path.street_names(), evidence, option.clues or {}, _off_ground(path))


def _off_ground(path: Path) -> tuple[tuple[float, float], ...]:
    """The shares of the length between which it is on a bridge or in a tunnel."""
    traits, metres = path.network.traits[path.edges].tolist(), path.metres.tolist()
    length_m = max(sum(metres), 1e-9)
    return tuple(
        (start_m / length_m, end_m / length_m)
        for trait, (start_m, end_m) in zip(traits, pairwise(accumulate(metres, initial=0.0)), strict=True)
        if trait & _OFF_GROUND
    )


def _unsupported_line(layout: GapLayout, line: Option, parameters: Parameters) -> Candidate:
    """Having no rival is no evidence. No such gap was measured, so its confidence is that of a doubtful free line."""
    return _candidate(layout, Ranked(line, 1.0, 0.5, 0.0, [1.0]), parameters)


def _flight(layout: GapLayout, weights: Weights, parameters: Parameters) -> Recovery:
    gap = layout.gap
    lat, lon = great_circle(gap.start, gap.end, int(gap.straight_m / _FLIGHT_STEP_M) + 3)
    line = _unsupported_line(layout, free_option(layout, weights), parameters)
    return Recovery((replace(line, lat=lat, lon=lon, kind="great-circle"),), "the great circle")
