"""The table of wordings in `vocabulary.toml`, joined with the table of kinds of place."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple, get_args

from groundway.core.geo.activities import checked_activity
from groundway.core.text import folded
from groundway.language.reading.tokens import stem
from groundway.language.wishes.preference import STANCES, Preference
from groundway.places.along_ways.features import FEATURES, NAME_OF_KIND
from groundway.places.kinds import KINDS, kind, phrases

Grammar = Literal[
    "forbid", "shun", "shunned", "scarce", "free", "indifferent", "only", "want", "via", "and", "or", "comma",
    "prefer", "over", "than", "clause", "turn", "unknown", "name_links", "filler",
]  # fmt: skip
Role = Grammar | Literal["feature", "opposite", "idiom", "activity", "name"]
_MARKS: dict[Role, str] = {"comma": ",()-–—", "and": "&+/", "turn": ";.!?:\n"}


class Term(NamedTuple):
    """A phrase of a wish. `value` is its feature or its activity; an idiom has a whole preference `implied`."""

    role: Role
    text: str = ""
    value: str = ""
    implied: Preference = Preference()


def word_stem(word: str) -> str:
    return stem(folded(word).replace("’", "'").removesuffix("'s"))


@cache
def entries() -> dict[tuple[str, str], dict[str, Any]]:
    """By role and name."""
    table = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    return {(role, name): entry for role, named in table.items() for name, entry in named.items()}


@cache
def lexicon() -> dict[tuple[str, ...], Term]:
    """Each phrase, as stems. Of two entries with the same phrase, the earlier counts."""
    listed = [(entry["words"], term_of(role, name, entry)) for (role, name), entry in entries().items()]
    listed += [(f"{name.replace('_', ' ')}, {each.wished}", kind_term(name)) for name, each in KINDS.items()]
    listed += [(name.replace("_", " "), Term("feature", value=name)) for name in FEATURES]
    known = {
        tuple(map(word_stem, phrase.split())): term for words, term in reversed(listed) for phrase in phrases(words)
    }
    return known | {(mark,): Term(role) for role, marks in _MARKS.items() for mark in marks}


def kind_term(id_or_tag: str) -> Term:
    """A park is wished for as greenery, and is not counted like a café."""
    kind_id = kind(id_or_tag).id
    scenery = (name for (_, name), entry in entries().items() if kind_id in entry.get("kinds", ()))
    return Term("feature", value=next(scenery, NAME_OF_KIND.get(kind_id, kind_id)))


def term_of(role: str, name: str, entry: Mapping[str, Any]) -> Term:
    """What an entry's words mean. An entry that names anything unknown, or has no example, fails."""
    if not entry.get("examples") or not KINDS.keys() >= set(entry.get("kinds", ())):
        raise ValueError(f"vocabulary.toml: {role}.{name} has no example, or names an unknown kind.")
    if role == "grammar" and name in get_args(Grammar):
        return Term(name)  # type: ignore[arg-type]
    if role in ("feature", "opposite") and name in FEATURES:
        return Term(role, value=name)  # type: ignore[arg-type]
    if role == "activity":
        return Term("activity", value=checked_activity(name))
    if role == "idiom":
        return Term("idiom", implied=Preference.from_dict({stance: entry.get(stance) for stance in STANCES}))
    raise ValueError(f"vocabulary.toml: there is no {role} named {name}.")
