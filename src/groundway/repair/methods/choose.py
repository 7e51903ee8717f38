"""The `choose` method: the model picks one of the candidates that `network` has ranked, and says why."""

from collections.abc import Sequence

from pydantic import BaseModel

from groundway.core.geo.frame import Frame
from groundway.maps.sources import Map
from groundway.models.asking import Asker, object_schema
from groundway.models.chat import ChatModel, Message
from groundway.planner.reasons import Shown, flaw
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.motion import describe_gap
from groundway.repair.methods.wording import by_streets, course

# Five candidates of six legs, with names of bounded size, keep any prompt under 1,500 tokens.
_LETTERS = "ABCDE"
_MOST_LEGS, _MOST_STREETS = 6, 4
_LONGEST_REASON = 240
_ROOM_TOKENS = 160
_KINDS = {"free": "off the mapped ways", "history": "as on an earlier track", "great-circle": "a great circle"}


class _Choice(BaseModel):
    choice: str
    reason: str = ""


def choose(gap: Gap, street_map: Map, /, *, model: ChatModel, seed: int = 0, max_tokens: int | None = None) -> Recovery:
    from groundway.repair.network.method import recover

    return choose_among(gap, recover(gap, street_map), Asker(model, seed, max_tokens))


def choose_among(gap: Gap, ranked: Recovery, asker: Asker) -> Recovery:
    """`ranked`, with the model's pick moved to the front. A reply that is unusable or untrue leaves the order."""
    if not ranked.candidates:
        return ranked
    if len(ranked.candidates) == 1:
        return Recovery(ranked.candidates, f"{ranked.reason}; the only candidate, so the model was not asked")
    offered = dict(zip(_LETTERS, ranked.candidates, strict=False))
    shown = {
        letter: Shown(", ".join(_facts(gap, candidate)), candidate.length_m, candidate.confidence or 0.0)
        for letter, candidate in offered.items()
    }
    motion = describe_gap(gap)
    reply = _ask(asker, gap.activity, motion, shown)
    letter = reply.choice.strip().upper() if reply else ""
    if reply is None or letter not in offered:
        asker.faults["invented_ids"] += reply is not None
        reason = f"the reply of {asker.model.name} could not be used, so this is the best-ranked candidate"
        return Recovery(ranked.candidates, reason, asker.details() | {"rank": None})
    if wrong := flaw(reply.reason, letter, shown, motion):
        asker.faults["false_reasons"] += 1
        reason = f"{asker.model.name} chose route {letter} for a false reason ({wrong}), so this is the best-ranked one"
        return Recovery(ranked.candidates, reason, asker.details() | {"rank": None})
    rank, why = _LETTERS.index(letter) + 1, " ".join(reply.reason.split())[:_LONGEST_REASON] or "no reason given"
    others = [candidate for candidate in ranked.candidates if candidate is not offered[letter]]
    reason = f"{asker.model.name} chose route {letter}, ranked {rank} of {len(offered)}, and says: {why}"
    return Recovery((offered[letter], *others), reason, asker.details() | {"rank": rank})


def _ask(asker: Asker, activity: str, motion: str, offered: dict[str, Shown]) -> _Choice | None:
    routes = [f"{letter}: {route.facts}" for letter, route in offered.items()]
    task = "\n".join([f"Activity: {activity}", motion, "Routes:", *routes])
    messages = [Message("system", asker.prompt("groundway.repair.methods", "choose")), Message("user", task)]
    schema = object_schema(
        choice={"type": "string", "enum": list(offered)}, reason={"type": "string", "maxLength": _LONGEST_REASON}
    )
    return asker.ask(messages, _Choice, schema, _ROOM_TOKENS)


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
