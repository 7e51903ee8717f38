"""Which words are put forward as true of this place. `patterns/moods.toml` has the cues, and how far each carries."""

from collections.abc import Sequence

from groundway.language.reading.parsing.lexicon import listed
from groundway.language.reading.parsing.meaning import Mood, Part

_STATES = ("be", "exists", "amount", "not", "figure", "supply", "than")
_OPEN_ROLES = ("stop", "join", "ask", "filler")
_ASKS_ALONE = ("what", "nearest", "count", "attribute")
_IN_A_LIST = ("kind", "adjective", "figure", "count", "amount")


def moods_of(
    words: Sequence[str], parts: Sequence[Part], overlays: Sequence[Part], *, asks: bool, is_last: bool, imagined: bool
) -> tuple[list[Mood], bool]:
    """Each word's mood, and whether the text goes on imagining. `asks` says that the words are put to us."""
    cues = _cues(parts, overlays, asks, has_mark=words[-1] == "?")
    ends = _clause_ends(words, parts)
    exclaims = words[0] in ("only", "just", "no") and not is_last  # "Only two bars? Which is better?"
    only_asks = asks and (words[-1] == "?" or is_last) and not exclaims and _only_asks(words, parts, cues, ends)
    moods: list[Mood] = ["aside" if imagined else "asked" if only_asks else "stated"] * len(words)
    if asks and words[-1] == "?" and not (imagined or exclaims):  # "The kids are tired, nearest café?"
        last = max((at for at in ends if at < len(words) - 1), default=0)
        if not any(part.role in _STATES for part in parts if part.first >= last):
            moods[last:] = ["asked"] * (len(words) - last)
    for cue in cues:
        mood, reach = cue.meaning["mood"], cue.meaning["reach"]
        if reach == "condition":
            reach = "clause" if not asks and listed("hypothetical").isdisjoint(words) else "sentence"
        imagined = imagined or reach == "text"
        end = next((at for at in ends if at > cue.end), len(words)) if reach == "clause" else len(words)
        if (
            reach in ("clause", "sentence", "text")
            and (mood == "aside" or not imagined)
            and _applies(cue, moods, words)
        ):
            moods[cue.first : end] = [mood] * (end - cue.first)
    for cue in cues:
        if cue.meaning["reach"] in ("whole_clause", "sentence_so_far"):
            _set_around(cue, words, moods, ends)
    if asks and is_last and not cues and "asked" not in moods:  # "Work out which is nearer."
        first = next((part.first for part in parts if part.meaning.get("ask") in _ASKS_ALONE), len(words))
        moods[first:] = ["asked" if mood == "stated" else mood for mood in moods[first:]]
    for cue in (each for each in overlays if each.meaning.get("reach") == "own_words"):
        moods[cue.end - 1] = cue.meaning["mood"]
    return ["asked" if mood == "wished" else mood for mood in moods], imagined


def _cues(parts: Sequence[Part], overlays: Sequence[Part], asks: bool, *, has_mark: bool) -> list[Part]:
    speaker = "user" if asks else "writer"
    cues = [each for each in overlays if each.role == "mood" and each.meaning.get("speaker", speaker) == speaker]
    cues = [cue for cue in cues if has_mark or not (cue.first and cue.meaning.get("needs_mark"))]
    cues = [cue for cue in cues if cue.meaning["reach"] != "own_words"]
    kept: list[Part] = []
    for cue in cues:
        # Of cues that overlap, the first and longest counts.
        if (not kept or cue.end > kept[-1].end) and not any(_swallows(part, cue) for part in parts):
            kept.append(cue)
    return kept


def _swallows(part: Part, cue: Part) -> bool:
    """A cue's words mean something else inside a longer part: "with" in "packed with"."""
    is_inside = part.first < cue.first or (part.role == "walk" and part.first < cue.end)
    return is_inside and cue.end <= part.end and part.role not in _OPEN_ROLES


def _applies(cue: Part, moods: Sequence[Mood], words: Sequence[str]) -> bool:
    """Inside a supposition nothing is granted, and "with no bank" grants nothing in a wish or after "would"."""
    standing, mood = moods[cue.first], cue.meaning["mood"]
    if cue.meaning.get("weak"):
        return standing == "asked" and "would" not in words[: cue.first]
    return standing != "aside" or mood == "aside" or cue.meaning["reach"] == "sentence"


def _only_asks(words: Sequence[str], parts: Sequence[Part], cues: Sequence[Part], ends: Sequence[int]) -> bool:
    """ "Lots of bars here?" and "cafes near me" ask; "Lots of bars, right?" and "No bars, so where?" state first."""
    if any(cue.meaning["reach"] == "sentence" and cue.meaning.get("speaker") == "user" for cue in cues):
        return False
    is_one_clause = words[-1] == "?" and ends[0] == len(words) - 1
    return is_one_clause or not any(part.role in _STATES for part in parts)


def _clause_ends(words: Sequence[str], parts: Sequence[Part]) -> list[int]:
    """The first word of each stop, but for the commas and brackets inside a list."""
    stops = [
        part.first
        for at, part in enumerate(parts)
        if part.role == "stop" and not part.meaning.get("example") and not _inside_list(words[part.first], parts, at)
    ]
    return [*stops, len(words)]


def _inside_list(word: str, parts: Sequence[Part], at: int) -> bool:
    following = next((part.role for part in parts[at + 1 :] if part.role != "determiner"), None)
    is_listed = (
        at > 0
        and parts[at - 1].role in ("kind", "figure", "adjective", "unknown")
        and (following in _IN_A_LIST or (following == "unknown" and parts[at - 1].role != "kind"))
    )
    return word in ("(", ")") or (word == "," and is_listed and not any(p.role == "be" for p in parts[at + 1 : at + 4]))


def _set_around(cue: Part, words: Sequence[str], moods: list[Mood], ends: Sequence[int]) -> None:
    first = max((at for at in ends if at < cue.first), default=0) if cue.meaning["reach"] == "whole_clause" else 0
    later = [at for at in ends if at >= cue.end]
    # "Back home, there are no parks" and "my town, where there are none" carry on past the comma.
    alone = later[0] - first <= cue.end - cue.first + 2 and cue.meaning["mood"] == "aside"
    carries_on = len(later) > 1 and (alone or "".join(words[later[0] + 1 : later[0] + 2]) in ("where", "which"))
    end = later[carries_on]
    end = next((at for at in range(cue.end, end) if words[at] == "here"), end)
    for at in range(first, end):
        moods[at] = "aside" if moods[at] == "aside" else cue.meaning["mood"]
