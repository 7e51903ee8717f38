"""Match every pattern at every word, then keep the longest parts that cover the sentence.

Nothing here depends on the order of the table: ties go by role, and then by the patterns' names.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from groundway.language.reading.parsing.lexicon import listed
from groundway.language.reading.parsing.meaning import OVERLAY_ROLES, PART_ROLES, Meaning, Part, merged
from groundway.language.reading.parsing.table import (
    CLAUSE_END,
    CLAUSE_START,
    DROPPED,
    FOLLOWED_BY,
    Symbol,
    Table,
    Wording,
)
from groundway.language.reading.tokens import MARKS

LONGEST_PART = 24  # words; it bounds the work on a text that repeats itself
_RANK = {role: rank for rank, role in enumerate(PART_ROLES)}

# The next word, where the part ends if the rest is only looked at, the meaning so far, and the patterns inside.
_Progress = tuple[int, int | None, Meaning, tuple[str, ...]]


class Chart:
    """Every phrase of a sentence, by its first word and its role."""

    def __init__(self, words: Sequence[str], given: Iterable[Part], table: Table) -> None:
        self._words, self._table = words, table
        self._at: list[dict[str, list[Part]]] = [defaultdict(list) for _ in range(len(words) + 1)]
        self._worth_trying: dict[str, list[Wording]] = {}
        seeds = defaultdict(list)
        for part in given:
            seeds[part.first].append(part)
        # From the right, so that whatever a pattern needs after its first phrase is already there.
        for first in reversed(range(len(words))):
            self._fill(first, seeds[first])

    def parts(self) -> list[Part]:
        """The cover whose parts are longest, by the sum of their squares."""
        best: dict[int, tuple[int, list[Part]]] = {len(self._words): (0, [])}
        for first in reversed(range(len(self._words))):
            found = [part for role in PART_ROLES for part in self._at[first].get(f"<{role}>", ())]
            found.append(Part("unknown", first, first + 1, {}))
            part = min(found, key=lambda part: (-_weight(part) - best[part.end][0], _preference(part)))
            best[first] = (_weight(part) + best[part.end][0], [part, *best[part.end][1]])
        return best[0][1]

    def overlays(self) -> list[Part]:
        found = (part for at in self._at for role in OVERLAY_ROLES for part in at.get(f"<{role}>", ()))
        return sorted(found, key=lambda part: (part.first, -part.end, part.patterns))

    def _fill(self, first: int, seeds: list[Part]) -> None:
        fresh = [*seeds, *self._matches(first, [self._words[first]])]
        while fresh:
            grown = {f"<{part.role}>" for part in fresh if self._add(part)}
            fresh = list(self._matches(first, grown))

    def _add(self, part: Part) -> bool:
        known = self._at[part.first][f"<{part.role}>"]
        for place, other in enumerate(known):
            if other.end == part.end and other.meaning == part.meaning:
                known[place] = min(other, part, key=_preference)
                return False
        known.append(part)
        return True

    def _matches(self, first: int, starts: Iterable[str]) -> Iterator[Part]:
        for start in starts:
            if start not in self._worth_trying:
                wordings, words = self._table.starting_with.get(start, ()), set(self._words)
                self._worth_trying[start] = [each for each in wordings if not any(map(words.isdisjoint, each.needs))]
            for wording in self._worth_trying[start]:
                yield from self._match(wording, first)

    def _match(self, wording: Wording, first: int) -> Iterator[Part]:
        progress: list[_Progress] = [(first, None, {}, ())]
        for step in wording.steps:
            progress = [after for each in progress for choice in step for after in self._through(choice, each)]
            if not progress:
                return
        for place, cut, meaning, inside in progress:
            end = place if cut is None else cut
            if first < end <= first + LONGEST_PART:
                yield Part(wording.role, first, end, meaning | wording.means, (wording.pattern, *inside))

    def _through(self, choice: Sequence[Symbol], progress: _Progress) -> list[_Progress]:
        reached = [progress]
        for symbol in choice:
            reached = [after for each in reached for after in self._past(symbol, each)]
        return reached

    def _past(self, symbol: Symbol, progress: _Progress) -> Iterator[_Progress]:
        place, cut, meaning, inside = progress
        word = self._words[place] if place < len(self._words) else "?"
        if symbol.text[0] == "<":
            for part in self._at[place].get(symbol.text, ()):
                own: Meaning = {symbol.slot: part.meaning} if symbol.slot else part.meaning  # type: ignore[misc]
                if cut is not None or symbol.slot == DROPPED:
                    yield part.end, cut, meaning, inside
                elif (both := merged(meaning, own)) is not None:
                    yield part.end, cut, both, inside + part.patterns
        elif symbol.text == word and (place < len(self._words) or cut is not None):
            yield min(place + 1, len(self._words)), cut, meaning, inside
        elif symbol.text == FOLLOWED_BY:
            yield place, place, meaning, inside
        elif (symbol.text == CLAUSE_END and word in MARKS) or (
            symbol.text == CLAUSE_START and self._opens_clause(place)
        ):
            yield progress

    def _opens_clause(self, place: int) -> bool:
        return place == 0 or self._words[place - 1] in MARKS or self._words[place - 1] in listed("before_a_clause")


def _weight(part: Part) -> int:
    """A kind, street or mapped name counts one word more, so that nothing cuts into it: "no car parks"."""
    words = part.end - part.first - len(part.meaning.get("unread", ()))
    is_listed = part.role == "street" or part.patterns[:1] in (("kind.word",), ("kind.by_its_tag",))
    is_kept_whole = words > 1 and (is_listed or (part.role == "name" and part.meaning["mapped"]))
    return 0 if part.role == "unknown" else (words + is_kept_whole) ** 2


def _preference(part: Part) -> tuple[int, int, int, tuple[str, ...]]:
    """The longer first part, the earlier role, then the reading that says most."""
    return -part.end, _RANK.get(part.role, 0), -len(part.meaning), part.patterns
