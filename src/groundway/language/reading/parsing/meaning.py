"""The roles that a phrase can play, and the slots that it can fill. The pattern table is checked against both."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from groundway.facts.query import Amount, Attribute, Day, Figure, Level, Relation, Selection, Topic, Whole

# The parts that a sentence is cut into. Of two as long, the role that stands earlier here wins.
PartRole = Literal[
    "idiom",  # would be misread by its words: "on the market"
    "ask",  # what a question wants: "how many", "where"
    "figure",  # one of the brief's own figures, with any number or size word: "a density of 5,000"
    "kind",  # "pharmacy", "somewhere to buy bread"
    "street",  # "on Calle Mayor"
    "count",  # "about twelve"
    "hours",  # "open on Sundays", "closes at nine"
    "walk",  # "within 400 m", "a two-minute stroll away"
    "near",  # "nearby", "round the corner"
    "quality",  # "Italian", "step-free"
    "direction",  # "to the north"
    "compare",  # "closer", "more", "outnumber"
    "nearest",  # "second closest"
    "amount",  # before its noun: "no", "plenty of"
    "supply",  # an amount after its noun: "are scarce"
    "stop",  # ends a clause
    "join",  # joins a list
    "from",  # the next place is where the walk starts
    "than",  # the next place is the one compared with
    "called",  # the next place is the same one
    "not",
    "exists",  # "there is", "boasts"
    "be",
    "determiner",  # "a", "the", "only"
    "pronoun",
    "restricts",  # what follows picks among the places: "that", "with"
    "adjective",  # narrows nothing: "local", "lovely"
    "unmapped",  # a condition that no map query holds: "cheap", "by car"
    "filler",
    "label",  # a tag's own word, which is a kind only where a noun is due: "wine", "locksmith"
    "name",
    "unknown",
]
# Found anywhere, whatever the parts are.
OverlayRole = Literal["mood", "topic", "cue"]
# Only inside other patterns.
PieceRole = Literal[
    "word", "words", "comma", "numeral", "ordinal", "clock", "place_name", "street_name", "town", "kind_word",
    "cuisine_word", "goods", "number", "bound", "length", "length_unit", "area_unit", "share", "quantity", "on_foot",
    "here", "area", "home", "indoors", "day", "days", "time", "when", "compass", "measure", "size", "bulk", "degree",
    "link", "links", "trait", "people", "living", "ground", "auxiliary", "subject", "get", "noun_start", "verb",
    "whole", "per", "times", "rescale", "whether", "fraction", "person",
]  # fmt: skip
Role = Literal[PartRole, OverlayRole, PieceRole]
PART_ROLES: tuple[Role, ...] = get_args(PartRole)
OVERLAY_ROLES: tuple[Role, ...] = get_args(OverlayRole)

Mood = Literal["stated", "asked", "wished", "aside"]
Compass = Literal["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest", "centre"]
Cue = Literal[
    "follows", "data", "concedes", "disputes", "invented", "suits", "matters", "visitors", "few_residents", "clusters",
]  # fmt: skip


@with_config(ConfigDict(extra="forbid"))
class Meaning(TypedDict, total=False):
    # A number
    value: float
    step: float  # the last place written
    upper: "Meaning"
    relation: Relation
    rough: bool
    unit: Literal["metres", "minutes", "square_metres", "share"]
    factor: float  # of the unit
    per: "Meaning"
    whole: Whole  # what a rate is taken of
    # A place
    kinds: tuple[str, ...]
    given: Selection  # what a pronoun stands for
    name: str
    mapped: bool  # the source holds this name
    need: bool  # named by what one does there: "buy bread"
    plural: bool
    looks_like_a_place: bool  # its name has a word such as "Hotel"
    particular: bool  # the one place that was last spoken of
    elided: bool  # the noun is left out: "it has none"
    listed: bool  # counted as in a table: "Cafés: 4"
    subtype: bool  # only some of its kinds are meant
    street: str
    cuisine: str
    wheelchair: bool
    direction: Compass
    # How many, and which
    count: "Meaning"
    rate: "Meaning"  # per 1,000 residents
    each: "Meaning"  # residents or buildings to each place
    accessible: bool  # of one place, by wheelchair; of a kind, on foot
    amount: Amount
    nominal: bool  # "the lack of": taken for granted, whatever is said of it
    article: Literal["a", "the", "every", "my", "which"]
    only: bool
    the_only: bool
    nearest: bool
    rank: "Meaning"
    next: bool
    or_first: bool  # "the next bank" is the nearest, unless one was just given
    compare: Literal["nearer", "farther", "more", "fewer", "as_many", "per", "commonest"]
    ratio: "Meaning"  # of two counts: "twice as many"
    # How far
    walk: "Meaning"
    same_walk: "Meaning"  # in another unit
    within: bool
    near: Literal["here", "close"]
    origin: bool  # the next place is where the walk starts
    between: bool
    apart: bool  # the walk is from one of two places to the other
    # When
    open: bool
    days: tuple[Day, ...]
    any_day: bool
    closed_on: "Meaning"  # "every day but Sunday"
    in_days: int
    now: bool
    that_day: bool
    always: bool
    minute: int  # of the day
    half: Literal["am", "pm"]
    exact: bool  # written as 07:00, so on the 24-hour clock
    first_day: "Meaning"
    last_day: "Meaning"
    daytime: "Meaning"  # "in the morning", where no hour is given
    at: "Meaning"
    until: "Meaning"
    after: "Meaning"
    before: "Meaning"
    opens: "Meaning"
    closes: "Meaning"
    # The brief's figures
    figures: tuple[Figure, ...]  # any of these may be meant
    layer: str
    stated: "Meaning"
    level: Level
    stronger: bool
    less: bool
    hint: bool  # the figure only bears on it: "calm"
    # Grammar
    ask: Literal["count", "nearest", "list", "exists", "whether", "what", "attribute", "commonest", "cluster", "why"]
    how_far: bool
    attribute: Attribute
    negated: bool
    clouds: bool  # may or may not deny what follows: "barriers to"
    town: bool
    exists: bool
    verb: bool
    either: bool
    example: bool
    colon: bool
    own: bool  # of the home itself: "the flat has a pool"
    many: bool  # a plural pronoun
    shifts: bool  # makes it another question altogether: "by car"
    excepts: bool  # leaves some places out, wherever it stands: "apart from"
    opinion: bool
    on_wheels: bool  # may be said of the walker, and not of the place
    unread: tuple[str, ...]
    mood: Mood
    reach: Literal["clause", "sentence", "whole_clause", "sentence_so_far", "text", "own_words", "condition"]
    speaker: Literal["user", "writer"]  # only in a question to us, or only in a text to check
    weak: bool  # a cue that counts only inside a plain question
    needs_mark: bool  # past the first word, a cue only in a sentence that ends with a question mark
    topic: Topic
    cue: Cue


@dataclass(frozen=True)
class Part:
    """Tokens `first` up to `end` of a sentence, as one pattern reads them."""

    role: Role
    first: int
    end: int
    meaning: Meaning
    patterns: tuple[str, ...] = ()  # its own, then those inside it


def merged(first: Meaning, second: Meaning) -> Meaning | None:
    """Both meanings together, or None if they disagree. Lists add up."""
    if not first or not second:
        return first or second
    both = dict(first)
    for slot, value in second.items():
        known = both.setdefault(slot, value)
        if known != value:
            if not (isinstance(known, tuple) and isinstance(value, tuple)):
                return None
            both[slot] = tuple(dict.fromkeys(known + value))
    return both  # type: ignore[return-value]


def only(meaning: Meaning, *slots: str) -> Meaning:
    return {slot: value for slot, value in meaning.items() if slot in slots}  # type: ignore[return-value]


def without(meaning: Meaning, *slots: str) -> Meaning:
    return only(meaning, *(meaning.keys() - slots))
