"""Where the patterns can't read a question or a claim, a model writes its typed query, and code computes it.

A small model writes a few tokens a second, so it fills in a flat form with short names, which is then made a `Query`.
Whatever the words say and the query doesn't hold is reported as unread: an easier question is a wrong one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from groundway.core.text import plain_name
from groundway.facts.query import Assertion, Day, Number, Query, Selection, Topic, When
from groundway.facts.source import Source
from groundway.language.reading.figures import figure_query
from groundway.language.reading.languages import foreign_language
from groundway.language.reading.parsing.sentences import read_sentences
from groundway.language.reading.questions import Reading, read_question
from groundway.language.writing.queries import described
from groundway.models.asking import UnusableReply, ask_json, list_schema
from groundway.models.chat import ChatModel, Message, Schema, estimate_text_tokens
from groundway.models.prompts import load_prompt, quoted
from groundway.places.kinds import KINDS, kind

_OF_PLACES = ("nearest", "count", "list", "exists", "open", "nearer", "commonest")
_OF_A_PLACE = ("exists", "count", "nearest", "open", "nearer")
_ATTRIBUTES = {"hours": "opening_hours", "address": "street", "direction": "direction"}
_FIGURES = ("residents", "density", "buildings", "coverage", "footprint", "road_length", "road_density", "area", "pois")
_DAYS_AHEAD = {"today": 0, "tomorrow": 1}
_DAYS = {"weekend": ("saturday", "sunday")} | {day: (day,) for day in get_args(Day)}
_LEVELS = {"low": -1, "high": 1}
_SAYINGS = ("yes", "no", "few", "many", *_LEVELS, "about", "over", "under")
_MOST_QUERIES = 3
_ROOM_TOKENS = 120  # for that many forms
_LONGEST_TEXT = 600
_LONGEST_NAME = 7  # words


@dataclass(frozen=True)
class ModelReading(Reading):
    """`english` is the question as the model put it in English, where it was in another language."""

    english: str | None = None


class _Form(BaseModel):
    """One query. Looser than its schema, since not every back end enforces one."""

    model_config = ConfigDict(extra="forbid")

    ask: str
    kind: str | None = None
    name: str | None = None
    cuisine: str | None = None
    street: str | None = None
    wheelchair: bool | None = None
    versus: str | None = None
    start: str | None = None
    minutes: float | None = None
    metres: float | None = None
    day: str | None = None
    time: str | None = None
    nth: int | None = None
    topic: str | None = None
    also: str | None = None  # a condition that has no field
    says: str | None = None
    number: float | None = None


class _Reply(BaseModel):
    language: str | None = None
    english: str | None = None
    queries: list[_Form] = []


class _NotHeld(ValueError):
    """A form that no query can stand for. Its message is the words at fault."""


def read_with_model(
    model: ChatModel, question: str, source: Source, previous: Query | None = None, subject: Selection | None = None
) -> ModelReading:
    """The model's reading of a question. It has no queries if the model's reply can't be used."""
    earlier = f"Earlier: {described(previous)}\n" if previous else ""
    is_foreign = bool(foreign_language(question))
    names = ", ".join(map(quoted, _names_in(question, source))) if is_foreign else ""
    lead = earlier + (f"Copy these names into the English, untranslated: {names}\n" if names else "") + "Question: "
    reply = _ask(model, "question", lead, question, _question_schema(translated=is_foreign, queried=not is_foreign))
    language = _language(reply, question)
    english = reply.english if language else None
    by_patterns = read_question(english or question, source, previous=previous, subject=subject)
    if english and (by_patterns.queries or by_patterns.checks):
        # The patterns fill in a query more surely than a small model does, and say what they leave out.
        unread = (*by_patterns.unread, *_left_out(question, english, source))
        return ModelReading(by_patterns.queries, by_patterns.checks, unread, language, by_patterns.patterns, english)
    if is_foreign and not reply.queries:
        reply = _ask(model, "question", lead, question, _question_schema(translated=True, queried=True))
    queries, missed = list[Query](), list[str]()
    for form in reply.queries[:_MOST_QUERIES]:
        try:
            queries.append(_query(form, f"{question} {earlier}", source))
        except ValueError as error:
            missed += error.args if isinstance(error, _NotHeld) else ()
        missed += filter(None, [form.also])
    if not queries:
        return ModelReading(unread=by_patterns.unread, language=language, english=english)
    missed += _left_out(question, _written(reply.queries), source)
    missed += _passed_over(by_patterns, queries)
    return ModelReading(tuple(dict.fromkeys(queries)), (), tuple(dict.fromkeys(missed)), language, (), english)


def read_claim_with_model(model: ChatModel, claim: str, source: Source) -> tuple[Assertion, ...]:
    """What the model takes a claim to state. Nothing, unless its assertions hold all of the claim's conditions."""
    if not (schema := _claim_schema(claim, source)):
        return ()
    forms = _ask(model, "claim", "Claim: ", claim, schema).queries[:_MOST_QUERIES]
    if any(form.also for form in forms) or any(_left_out(claim, _written(forms), source)):
        return ()
    try:
        return tuple(_assertion(form, claim, source) for form in forms)
    except ValueError:
        return ()


def _ask(model: ChatModel, what: str, lead: str, text: str, schema: Schema) -> _Reply:
    if len(text) > _LONGEST_TEXT:
        return _Reply()
    opening = Message("system", load_prompt("groundway.language", what).render(topics=get_args(Topic)))
    model.keep_opening([opening])
    messages = [opening, Message("user", lead + quoted(text, limit=_LONGEST_TEXT))]
    try:
        return ask_json(model, messages, _Reply, schema, _ROOM_TOKENS + estimate_text_tokens(text))
    except UnusableReply:
        return _Reply()


def _question_schema(*, translated: bool, queried: bool) -> Schema:
    """Saying it in English first is what lets a small model read other languages, and often that is enough."""
    fields: Schema = {"language": {"type": "string", "maxLength": 30}, "english": {"type": "string"}}
    fields |= {"queries": _forms_schema()} if queried else {}
    return _object([name for name in fields if translated or name != "english"], **fields)


def _claim_schema(claim: str, source: Source) -> Schema | None:
    """Left free, a small model finds some figure to state in any sentence. So it is offered only what the words name.

    In another language code can't see what they name, and the claim must hold a number or a place's name instead.
    """
    stated = {"number": {"type": "number"}, "says": _one_of(*_SAYINGS)}
    names = _names_in(claim, source)
    if foreign_language(claim):
        asks, most = [*_OF_A_PLACE, *_FIGURES] if names or _figures(claim) else [], _MOST_QUERIES
    else:
        parts = [part for sentence in read_sentences(claim, source, from_user=False) for part in sentence.parts]
        kinds = sorted({name for part in parts if part.role == "kind" for name in part.meaning.get("kinds", ())})
        figures = {figure_query(part.meaning).figure for part in parts if part.role == "figure"}
        asks = [*(_OF_A_PLACE if kinds or names else ()), *(each for each in _FIGURES if each in figures)]
        most = min(len(kinds) + len(names) + len(figures), _MOST_QUERIES)
        stated |= {"kind": _one_of(*kinds)} if kinds else {}
    forms = _forms_schema(ask=_one_of(*asks), **stated) | {"maxItems": most}
    return _object(["queries"], queries=forms) if asks else None


def _forms_schema(**stated: Schema) -> Schema:
    words, number = {"type": "string", "maxLength": 60}, {"type": "number"}
    fields: dict[str, Schema] = {
        "ask": _one_of(*_OF_PLACES, *_ATTRIBUTES, *_FIGURES, "summary"),
        **dict.fromkeys(("kind", "name", "cuisine", "street", "versus", "start"), words),
        **dict.fromkeys(("minutes", "metres"), number),
        "wheelchair": {"type": "boolean"},
        "day": _one_of(*_DAYS, *_DAYS_AHEAD),
        "time": {"type": "string", "pattern": "^(now|always|[0-2][0-9]:[0-5][0-9])$"},
        "nth": {"type": "integer"},
        "topic": _one_of(*get_args(Topic)),
        "also": words,
    }
    return list_schema(_object(["ask", "says"] if stated else ["ask"], **fields | stated), _MOST_QUERIES, 0)


def _one_of(*choices: str) -> Schema:
    return {"type": "string", "enum": list(choices)}


def _object(needed: list[str], **fields: Schema) -> Schema:
    """The other fields may be left out, or be null where a service demands them all."""
    parts = {name: each if name in needed else {"anyOf": [each, {"type": "null"}]} for name, each in fields.items()}
    return {"type": "object", "properties": parts, "required": needed, "additionalProperties": False}


def _language(reply: _Reply, question: str) -> str | None:
    """It goes into the next prompt, so it must look like a language's name."""
    named = (reply.language or "").strip().title()
    is_name = re.fullmatch(r"[A-Z][a-z]{2,14}( [A-Z][a-z]{2,14})?", named) and named != "English"
    return named if is_name else foreign_language(question)


def _query(form: _Form, text: str, source: Source) -> Query:
    """Raises a ValueError for a form that makes no query, or that names what `text` doesn't."""
    fields: dict[str, Any] = {
        "name": _as_written(form.name, text),
        "cuisine": form.cuisine,
        "street": _as_written(form.street, text),
        "wheelchair": form.wheelchair or None,
        "open": _when(form),
        "within_min": form.minutes,
        "within_m": form.metres,
        "nth": form.nth or 1,
        "origin": _place(form.start, text, source),
        "other": _place(form.versus, text, source),
        **(_of_kind(form.kind, source) if form.kind else {}),
    }
    if form.ask in _FIGURES or form.ask == "summary":
        if extra := form.kind or form.name:  # "residents of the Ritz" is not the brief's figure
            raise _NotHeld(extra)
        fields |= {"ask": "summary", "topic": form.topic} if form.ask == "summary" else {"figure": form.ask}
        return Query.model_validate({"ask": "figure"} | fields)
    if not (form.kind or form.name or form.cuisine) and (form.topic or form.ask not in ("list", "commonest")):
        raise ValueError("it has lost what is asked about")
    if form.ask in _ATTRIBUTES:
        return Query.model_validate({"ask": "attribute", "attribute": _ATTRIBUTES[form.ask]} | fields)
    return Query.model_validate({"ask": form.ask} | fields)


def _of_kind(words: str, source: Source) -> dict[str, Any]:
    """A kind of the model's own coining would be found nowhere, which would read as "there is none"."""
    by_patterns = read_question(f"Where is the nearest {words.replace('_', ' ')}?", source)
    if len(by_patterns.queries) != 1 or by_patterns.unread or not by_patterns.queries[0].kinds:
        raise _NotHeld(words)
    return by_patterns.queries[0].model_dump(include={"kinds", "cuisine"}, exclude_none=True)


def _as_written(name: str | None, text: str) -> str | None:
    if name and plain_name(name) not in plain_name(text):
        raise ValueError(f"{name} is the model's own invention")
    return name or None


def _place(words: str | None, text: str, source: Source) -> Selection | None:
    if not words or not plain_name(words):
        return None
    is_kind = words.islower() and kind(words).id in KINDS
    return Selection(**_of_kind(words, source)) if is_kind else Selection(name=_as_written(words, text))


def _when(form: _Form) -> When | None:
    if not (form.day or form.time):
        return None
    fields: dict[str, Any] = {form.time: True} if form.time in ("now", "always") else {"time": form.time}
    if form.day in _DAYS_AHEAD:
        return When(in_days=_DAYS_AHEAD[form.day], **fields)
    return When.model_validate({"days": _DAYS.get(form.day, [form.day]) if form.day else ()} | fields)


def _assertion(form: _Form, claim: str, source: Source) -> Assertion:
    query = _query(form, claim, source)
    if any(_figures(f"{each:f}".rstrip("0")) - _figures(claim) for each in (form.number,) if each is not None):
        raise ValueError("the number is the model's own invention")
    if query.ask == "nearest" and (walk := form.metres or form.minutes):
        number = _number(walk, form.says, in_minutes=not form.metres)
        return Assertion(query=query.but(within_m=None, within_min=None), number=number, negated=form.says == "no")
    if query.ask in ("count", "figure") and form.number is not None:
        return Assertion(query=query, number=_number(form.number, form.says), negated=form.says == "no")
    if query.ask == "figure" and form.says in ("few", "many", *_LEVELS):
        return Assertion(query=query, level=1 if form.says in ("many", "high") else -1)
    if query.ask in ("count", "exists") and query.kinds and form.says in ("few", "many", *_LEVELS):
        return Assertion(query=query.but(ask="count"), amount="many" if form.says in ("many", "high") else "few")
    if query.ask in ("exists", "open", "nearer") and form.says in ("yes", "no"):
        return Assertion(query=query, negated=form.says == "no")
    raise ValueError("it states nothing that its query finds")


def _number(value: float, says: str | None, *, in_minutes: bool = False) -> Number:
    relation = {"over": ">", "under": "<"}.get(says or "", "=")
    return Number.model_validate(
        {"value": value, "relation": relation, "rough": says == "about", "minutes": in_minutes}
    )


def _written(forms: Sequence[_Form]) -> str:
    values = [value for form in forms for value in form.model_dump(exclude_none=True).values()]
    # "At 9 pm" is written 21:00, and "open 24 hours" as always.
    hours = [int(form.time[:2]) % 12 or 12 for form in forms if form.time and form.time[:2].isdecimal()]
    return " ".join(map(str, [*values, *hours, *("24 7" for form in forms if form.time == "always")]))


def _figures(text: str) -> set[str]:
    """Each number's significant digits, which neither a language's separators nor km for metres change."""
    numbers = re.findall(r"\d+(?:[.,]\d+)*", text)
    return {"".join(str(int(each)) for each in number if each.isdecimal()).strip("0") for number in numbers} - {""}


def _left_out(text: str, reading: str, source: Source) -> Iterator[str]:
    """The figures and the names of places that `text` has and its reading lacks."""
    held = _figures(reading) | _figures(" ".join(str(hour + 12) for hour in range(1, 12) if _says_pm(reading, hour)))
    yield from (number for number in re.findall(r"\d+(?:[.,]\d+)*", text) if _figures(number) - held)
    yield from (name for name in _names_in(text, source) if plain_name(name) not in plain_name(reading))


def _names_in(text: str, source: Source) -> list[str]:
    """The mapped places and streets that it names. A first word's capital may be only grammar's."""
    words, names, first = list(re.finditer(r"[\w'’&-]+", text)), [], 0
    while first < len(words):
        ends = range(min(first + _LONGEST_NAME, len(words)), max(first, 1), -1) if words[first][0][0].isupper() else ()
        spans = ((end, text[words[first].start() : words[end - 1].end()]) for end in ends)
        known = (each for each in spans if plain_name(each[1]) in source.names or plain_name(each[1]) in source.streets)
        first, name = next(known, (first + 1, ""))
        names += [name] if name else []
    return names


def _says_pm(text: str, hour: int) -> bool:
    return bool(re.search(rf"\b{hour}(:\d\d)? ?p\.?m", text, re.IGNORECASE))


def _passed_over(by_patterns: Reading, queries: Sequence[Query]) -> tuple[str, ...]:
    """Words that the patterns couldn't read count as read only if the model's queries say more than theirs."""

    def conditions(some: Sequence[Query]) -> set[tuple[str, Any]]:
        return {(name, value) for each in some for name, value in each if name in each.model_fields_set and value}

    theirs, ours = conditions(by_patterns.queries), conditions(queries)
    says_more = any(name not in ("ask", "nth") for name, _ in ours - theirs)
    return () if says_more else by_patterns.unread
