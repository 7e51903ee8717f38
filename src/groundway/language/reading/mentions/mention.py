"""A place, or places, as one sentence speaks of them."""

from dataclasses import dataclass, field

from groundway.language.reading.parsing.meaning import Meaning, Mood, Part, merged, only, without
from groundway.language.reading.tokens import words_of

# Slots that join parts together, and say nothing of a place.
GRAMMAR = ("verb", "origin", "between", "unread", "example", "colon", "either", "clouds")
# Where two parts disagree on one of these, nothing is lost by keeping the first.
_MINOR = ("article", "near", "ask", "exists", "plural", "need")
_VAGUE_ASKS = ("what", "whether", "why", "list")


@dataclass(eq=False)
class Mention:
    head: Part
    mood: Mood
    first: int  # the first word of its noun phrase
    parts: list[Part] = field(default_factory=list)
    picks: Meaning = field(default_factory=Meaning)  # which places: "the nearest Italian restaurant"
    says: Meaning = field(default_factory=Meaning)  # of them: "is open on Sundays"
    narrowed: list[Part] = field(default_factory=list)  # not read, and may pick among the places: "cheap cafés"
    unread: list[Part] = field(default_factory=list)  # not read, and said of them
    clouded: bool = False  # a negation may or may not reach it
    judged: list[Part] = field(default_factory=list)  # praise, which no map holds: "is it any good?"
    origin: "Mention | None" = None
    other: "Mention | None" = None  # what it is compared with
    subject: "Mention | None" = None  # the name that it is said to have
    is_apposed: bool = False  # that name only stands beside it, with no verb
    group: "tuple[Mention, ...]" = ()  # all that share its "how many" or "plenty of", itself included
    named_as: "tuple[Mention, ...]" = ()  # "the only food shops are bakeries"
    either: bool = False  # "or" joins it to its group, or to the other

    @property
    def all(self) -> Meaning:
        return self.says | self.picks

    @property
    def place(self) -> Meaning:
        """What picks it out best: its name, where it has one."""
        return (self.subject or self).picks

    @property
    def name(self) -> str | None:
        return self.place.get("name")

    @property
    def ask(self) -> str | None:
        return self.says.get("ask")

    @property
    def is_pronoun(self) -> bool:
        return self.head.role == "pronoun"

    @property
    def is_the_one(self) -> bool:
        return self.picks.get("article") == "the" and not self.is_plural

    @property
    def is_one_of(self) -> bool:
        """ "Which of the banks", "one of the banks"."""
        return any("determiner.one_of" in part.patterns for part in self.parts)

    @property
    def is_marked_as_origin(self) -> bool:
        """It follows "from" or "near", and no other place is spoken of."""
        return any(part.meaning.get("origin") for part in self.parts) and not (self.origin or self.other)

    @property
    def is_plural(self) -> bool:
        return bool(self.picks.get("plural") or self.picks.get("many"))

    @property
    def is_one_place(self) -> bool:
        return bool(
            self.subject or self.name or self.has("particular") or ("nearest" in self.all and not self.is_plural)
        )

    @property
    def group_kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(kind for each in self.group or (self,) for kind in each.picks.get("kinds", ())))

    def is_short_for(self, name: str | None) -> bool:
        """ "The hotel", after "Hotel Lux"."""
        is_definite = self.is_the_one and not (self.name or self.has("nearest"))
        return is_definite and not set(self.picks.get("kinds", ())).isdisjoint(words_of(name or ""))

    def has(self, *slots: str) -> bool:
        return not self.all.keys().isdisjoint(slots)

    def add(self, part: Part, *, said: bool) -> None:
        """Take in a part's slots. One that clashes with what is already known counts as not read."""
        meaning, known = without(part.meaning, *GRAMMAR), self.all
        if "walk" in meaning and "walk" in known and meaning["walk"].get("unit") != known["walk"].get("unit"):
            meaning = {"same_walk": meaning["walk"]}  # "160 m (two minutes)"
        if known.get("ask") in _VAGUE_ASKS and meaning.get("ask") not in (None, *_VAGUE_ASKS):
            self.says = without(self.says, "ask")
        meaning = without(meaning, *only(self.all, *_MINOR))
        self.parts.append(part)
        if merged(known, without(meaning, *_MINOR)) is None:
            self.narrowed.append(part)
        elif said:
            self.says = merged(self.says, meaning) or {}
        else:
            self.picks = merged(self.picks, meaning) or {}
