"""The `choose` method: the model picks one of the candidates that `network` has ranked, and says why."""

from collections.abc import Sequence

from groundway.core.geo.frame import Frame
from groundway.maps.sources import Map
from groundway.models.asking import Asker
from groundway.models.chat import ChatModel
from groundway.planner.choosing import LETTERS, Shown, choose_route
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.motion import describe_gap
from groundway.repair.methods.wording import by_streets, course

# Five candidates of six legs, with names of bounded size, keep any prompt under 1,500 tokens.
_MOST_LEGS, _MOST_STREETS = 6, 4
_KINDS = {"free": "off the mapped ways", "history": "as on an earlier track", "great-circle": "a great circle"}


def choose(gap: Gap, street_map: Map, /, *, model: ChatModel, seed: int = 0, max_tokens: int | None = None) -> Recovery:
    from groundway.repair.network.method import recover

    return choose_among(gap, recover(gap, street_map), Asker(model, seed, max_tokens))


def choose_among(gap: Gap, ranked: Recovery, asker: Asker) -> Recovery:
    """`ranked`, with the model's pick moved to the front. A reply that is unusable or untrue leaves the order."""
    if not ranked.candidates:
        return ranked
    if len(ranked.candidates) == 1:
        return Recovery(ranked.candidates, f"{ranked.reason}; the only candidate, so the model was not asked")
    offered = ranked.candidates[: len(LETTERS)]
    shown = [Shown(", ".join(_facts(gap, each)), each.length_m, each.confidence or 0.0) for each in offered]
    instructions = asker.prompt("groundway.repair.methods", "choose")
    index, why = choose_route(asker, instructions, f"Activity: {gap.activity}\n{describe_gap(gap)}", shown)
    if index is None:
        reason = f"{why}, so this is the best-ranked candidate"
        return Recovery(ranked.candidates, reason, asker.details() | {"rank": None})
    others = [candidate for candidate in ranked.candidates if candidate is not offered[index]]
    chosen = f"{asker.model.name} chose route {LETTERS[index]}, ranked {index + 1} of {len(offered)}"
    reason = f"{chosen}, and says: {why or 'no reason given'}"
    return Recovery((offered[index], *others), reason, asker.details() | {"rank": index + 1})


def _facts(gap: Gap, candidate: Candidate) -> Sequence[str]:
    facts = [f"{candidate.length_m:.0f} m"]
    if gap.duration_s:
        facts.append(f"needs {3.6 * candidate.length_m / gap.duration_s:.0f} km/h")
    if candidate.confidence is not None:
        facts.append(f"likelihood {candidate.confidence:.0%}")
    if candidate.kind in _KINDS:
        facts.append(_KINDS[candidate.kind])
    if round(wrong_way_m := candidate.evidence.get("wrong_way_m", 0)):
        facts.append(f"{wrong_way_m:.0f} m the wrong way")
    if round(100 * (retraced := candidate.evidence.get("share_retraced", 0))):
        facts.append(f"{retraced:.0%} also travelled elsewhere in the track")
    line = Frame(gap.start).to_xy(candidate.lat, candidate.lon)
    return [*facts, f"goes {course(line, _MOST_LEGS)}{by_streets(candidate.streets, _MOST_STREETS)}"]
