"""What a method gives is checked: it must join both ends, in a way that the traveller could have gone."""

from dataclasses import replace

import numpy as np

from groundway.core.geo.sphere import distance_m
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.outcome import FilledGap
from groundway.repair.plausibility import Traveller

_LOOSE_END_M = 100  # a router's path begins on the road, not at the fix
_LONGEST_SHORTCUT_M = 300


def judged(gap: FilledGap, question: Gap, recovery: Recovery, traveller: Traveller, min_confidence: float) -> FilledGap:
    """The gap with the candidates that stand, and filled by the first of them if it is sure enough."""
    if not recovery.candidates:
        return replace(gap, reason=recovery.reason)
    checked = [_joined_up(candidate, question) for candidate in recovery.candidates]
    joined = [path for path in checked if path]
    if not joined:
        return replace(gap, reason="the method's path does not run from one end of the gap to the other")
    objections = [traveller.objection(path.length_m) for path in joined]
    possible = tuple(path for path, objection in zip(joined, objections, strict=True) if not objection)
    # Where every mapped way takes too long, a vehicle is likelier than a beeline. Nor does a detour explain a wait.
    only_beelines = gap.straight_m > _LONGEST_SHORTCUT_M and all(path.kind == "free" for path in possible)
    if objections[0] and (only_beelines or objections[0].startswith("too slow")):
        possible = ()
    if not possible:
        return replace(gap, reason=f"{'a deliberate pause; ' * (gap.kind == 'break')}{objections[0]}")
    gap, best = replace(gap, candidates=possible), possible[0]
    if min_confidence > (best.confidence or 0):
        found = "the method measures none" if best.confidence is None else f"the best path has {best.confidence:.0%}"
        return replace(gap, reason=f"low confidence: {min_confidence:.0%} is asked for, and {found}")
    reason = recovery.reason if best is checked[0] else "the likeliest path that joins both ends in the time taken"
    if gap.kind == "break":
        fit = f", at a speed that fits {gap.activity}" if gap.hole.duration_s else ""
        reason = f"a break between segments{fit}; {reason}"
    return replace(gap, status="filled", reason=reason, chosen=0)


def _joined_up(path: Candidate, gap: Gap) -> Candidate | None:
    """The path from the gap's very start to its very end. None if it is no way across at all."""
    if not len(path.lat) or not ((np.abs(path.lat) <= 90).all() and np.isfinite(path.lon).all()):
        return None
    if (path.lat[0], path.lon[0], path.lat[-1], path.lon[-1]) == (*gap.start, *gap.end):
        return path
    misses_m = distance_m(path.lat[[0, -1]], path.lon[[0, -1]], *np.transpose([gap.start, gap.end]))
    if misses_m.max() > _LOOSE_END_M:
        return None
    if misses_m.max() < 0.01:
        return path
    lat, lon = np.r_[gap.start.lat, path.lat, gap.end.lat], np.r_[gap.start.lon, path.lon, gap.end.lon]
    return replace(path, lat=lat, lon=lon)
