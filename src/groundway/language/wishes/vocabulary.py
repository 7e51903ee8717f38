"""Reads a wish with no model: what is wanted and what is not, names, the activity, a length and a detour."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from groundway.core.geo.activities import Activity, checked_activity
from groundway.language.wishes.figures import take_detour, take_extent
from groundway.language.wishes.lexicon import Term
from groundway.language.wishes.preference import DEFAULT_MAX_DETOUR, STANCES, Preference, Reading
from groundway.language.wishes.terms import IsName, in_reading_order, is_bad, stands_alone, terms_of
from groundway.places.along_ways.features import FEATURES

# "Only lit streets" forbids the ways that are known to be otherwise.
_ONLY_EXCLUDES = {name: feature.opposite for name, feature in FEATURES.items() if feature.opposite}


def read_wish(wish: str, is_name: IsName = lambda _: False, other_kinds: Iterable[str] = ()) -> Reading:
    """The preference that the vocabulary finds in `wish`, with the words that it could not place.

    `is_name` knows the names that their spelling doesn't mark: those in lower case, or with an "and" inside.
    `other_kinds` are a map's tags that the table of kinds lacks, which are known by their own words.
    """
    text, detour = take_detour(unicodedata.normalize("NFC", wish))
    text, extent = take_extent(text)
    terms, activity = _take_activity(terms_of(text, is_name, other_kinds))
    parser, max_detour = _Parser(), DEFAULT_MAX_DETOUR if detour is None else detour
    for term in in_reading_order(terms):
        parser.take(term)
    preference = Preference.of(parser.fields, parser.via, parser.not_via, max_detour)
    return Reading(preference, "vocabulary", tuple(dict.fromkeys(parser.unknown)), activity=activity, extent=extent)


def _take_activity(terms: list[Term]) -> tuple[list[Term], Activity | None]:
    """The first activity stands. Another is not understood, and nor is one that is refused, as in "no cycling"."""
    rest: list[Term] = []
    activity = None
    for term, following in zip(terms, [*terms[1:], Term("turn")], strict=False):
        ends_clause = following.role in ("comma", "turn", "and", "or")
        refused = following.role == "shunned" or (ends_clause and rest and rest[-1].role in ("forbid", "shun"))
        if term.role != "activity":
            rest.append(term)
        elif refused or activity not in (None, term.value):
            rest.append(term._replace(role="unknown"))
        else:
            activity = checked_activity(term.value)
    return rest, activity


@dataclass
class _Mood:
    """How the next feature is meant."""

    field: str = "seek"
    stated: bool = False  # by a word such as "past", and not only by default
    only: bool = False
    doubled: bool = False  # a negation of a negation
    used: Term | None = None  # the last thing that it applied to
    unknown: Term | None = None  # a word that it may have applied to
    after: str = ""  # the comma, "and" or "or" since then


class _Parser:
    def __init__(self) -> None:
        self.fields: dict[str, str] = {}
        self.via: list[str] = []
        self.not_via: list[str] = []
        self.unknown: list[str] = []
        self._mood = _Mood()

    def take(self, term: Term) -> None:
        mood = self._mood
        pending = mood.field != "seek" and mood.used is None
        runs_on = pending or (mood.field != "seek" and mood.after == "or")  # "not through parks or past bars"
        match term.role:
            case "forbid" | "shun" | "shunned":
                field = "exclude" if term.role == "forbid" else "avoid"
                self._mood = _Mood(field, doubled=pending and mood.unknown is None)
            case "indifferent":
                self._mood = _Mood("indifferent")
            case "only":
                self._mood = _Mood(stated=True, only=True)
                if mood.used and mood.field == "seek" and not mood.after and mood.used.value in _ONLY_EXCLUDES:
                    self._add(_ONLY_EXCLUDES[mood.used.value], "exclude")
            case "turn" if not (pending and term.text == ":" and mood.unknown is None):  # "avoid: bars"
                self._mood = _Mood()
            case "clause" if mood.used and not runs_on:
                self._mood = _Mood()
            case "want" | "via" if not runs_on:
                self._mood = _Mood(stated=True)
            case "comma" | "and" | "or":
                mood.used, mood.after = mood.used or mood.unknown, term.role
                if mood.used is None and term.role == "comma" and term.text != "(":
                    self._mood = _Mood()
            case "feature" | "opposite" | "idiom" | "name":
                self._apply(term)
            case "unknown":
                mood.unknown = term
                self.unknown.append(term.text)

    def _apply(self, term: Term) -> None:
        if not self._mood_reaches(term):
            self._mood = _Mood()
        mood = self._mood
        mood.used, mood.after = term, ""
        if mood.field == "indifferent":
            return
        # "Avoid streets without lights" wants lights, but "little or no traffic" wants no traffic.
        negated = mood.field != "seek" and (is_bad(term) or not mood.doubled)
        if term.role == "idiom":
            self._apply_idiom(term, negated)
        elif term.role == "name":
            (self.not_via if negated else self.via).append(term.text)
        elif negated and term.role == "opposite":
            self._add(term.value, "seek")
        elif negated:
            # Only a kind of way can be forbidden outright: "no bars" must not wall off a street.
            self._add(term.value, mood.field if is_bad(term) else "avoid")
        elif term.role == "opposite" or (is_bad(term) and not mood.stated):
            self.unknown.append(term.text)  # "stairs hurt" must not ask for stairs
        else:
            self._add(term.value, "seek")
            if mood.only and term.value in _ONLY_EXCLUDES:
                self._add(_ONLY_EXCLUDES[term.value], "exclude")

    def _apply_idiom(self, term: Term, negated: bool) -> None:
        if negated:
            self.unknown.append(f"not {term.text}")
        else:
            for name, field in term.implied.stances.items():
                self._add(name, field)

    def _mood_reaches(self, term: Term) -> bool:
        """Whether a negation runs on: it does in "no stairs, tunnels or tolls", but not in "no stairs, cafés"."""
        mood = self._mood
        if mood.used is None or mood.after == "or":
            return True
        if stands_alone(term):
            return False
        if mood.after == "comma":
            return mood.field != "seek" and (is_bad(term) or term.role == mood.used.role == "name")
        # "No stairs and cafés" wants cafés: it would take "or" to refuse both.
        return not (mood.after and mood.field == "exclude" and is_bad(mood.used) and not is_bad(term))

    def _add(self, name: str, field: str) -> None:
        """Of two wishes about one feature, the stricter stands."""
        self.fields[name] = max(field, self.fields.get(name, field), key=STANCES.index)
