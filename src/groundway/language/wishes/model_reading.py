"""A model writes the preference, under a schema."""

from dataclasses import replace

from pydantic import BaseModel

from groundway.language.wishes.preference import DEFAULT_MAX_DETOUR, LARGEST_DETOUR, Preference, Reading
from groundway.models.asking import ask_json, list_schema, object_schema
from groundway.models.chat import ChatModel, Message, Schema
from groundway.models.prompts import load_prompt, quoted
from groundway.places.along_ways.features import FEATURES

_GOOD = [name for name, feature in FEATURES.items() if feature.measure != "nuisance"]
_NUISANCES = [name for name, feature in FEATURES.items() if feature.measure == "nuisance"]
_MOST_ITEMS = 4
_REPLY_TOKENS = 200


class _Reply(BaseModel):
    """Looser than the schema, since not every back end enforces one."""

    english: str = ""
    seek: list[str]
    avoid: list[str] = []
    exclude: list[str] = []
    via: list[str] = []
    extra_percent: float | None = None


def _some(item: Schema) -> Schema:
    return list_schema(item, _MOST_ITEMS, fewest=0)


_SCHEMA = object_schema(
    # Saying it in English first is what lets a small model read other languages.
    english={"type": "string", "maxLength": 120},
    seek=_some({"type": "string", "enum": _GOOD}),
    avoid=_some({"type": "string", "enum": list(FEATURES)}),
    exclude=_some({"type": "string", "enum": list(FEATURES)}),
    via=_some({"type": "string"}),
    extra_percent={"anyOf": [{"type": "integer"}, {"type": "null"}]},
)


def ask_for_preference(wish: str, model: ChatModel) -> tuple[Reading, str]:
    """The model's reading, and its English summary of the wish."""
    prompt = load_prompt("groundway.language.wishes", "wish")
    messages = [
        Message("system", prompt.render(good=_GOOD, bad=_NUISANCES)),
        Message("user", f"Wish: {quoted(wish, limit=len(wish))}"),
    ]
    model.keep_opening(messages[:1])
    written = ask_json(model, messages, _Reply, _SCHEMA, _REPLY_TOKENS)
    preference, notes = _preference(written)
    return Reading(preference, model.name, notes=tuple(notes), prompt_sha256=prompt.sha256), written.english


def _preference(reply: _Reply) -> tuple[Preference, list[str]]:
    unknown = [name for name in (*reply.seek, *reply.avoid, *reply.exclude) if name not in FEATURES]
    notes = [f"The model asked for {name!r}, which routes can't be planned by." for name in unknown]
    exclude = [name for name in reply.exclude if name in _NUISANCES]
    avoid = [name for name in (*reply.avoid, *reply.exclude) if name in FEATURES and name not in exclude]
    seek = [name for name in reply.seek if name in FEATURES and name not in (*avoid, *exclude)]
    via = [name for name in reply.via if name.strip()][:_MOST_ITEMS]
    max_detour = DEFAULT_MAX_DETOUR if reply.extra_percent is None else round(1 + reply.extra_percent / 100, 4)
    if not 1 <= max_detour <= LARGEST_DETOUR:
        notes.append(f"The model's detour of {max_detour:g} is out of range, so it is {DEFAULT_MAX_DETOUR}.")
        max_detour = DEFAULT_MAX_DETOUR
    preference = Preference(seek=tuple(seek), avoid=tuple(avoid), exclude=tuple(exclude), via=tuple(via))
    return replace(preference, max_detour=max_detour), notes
