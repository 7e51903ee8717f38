"""Which words are put forward as true of this place. `patterns/moods.toml` holds the cues, and says how far each carries."""

from collections.abc import Sequence

from groundway.language.reading.meaning import Mood, Part

_TAG_WORDS = frozenset({"right", "correct", "yes", "no", "yeah", "true", "eh", "ok", "okay", "agreed", "huh"})


def moods_of(
    words: Sequence[str], parts: Sequence[Part], overlays: Sequence[Part], *, from_user: bool, imagined: bool
) -> tuple[list[Mood], bool]:
    """Each word's mood, and whether the text goes on imagining."""
    speaker = "user" if from_user or words[-1] == "?" else "writer"
    cues = [each for each in overlays if each.role == "mood" and each.meaning.get("speaker", speaker) == speaker]
    cues = _outermost([cue for cue in cues if not any(_swallows(part, cue) for part in parts)])
    ends = _clause_ends(words, parts)
    base: Mood = "aside" if imagined else "asked" if speaker == "user" and _only_asks(words, parts, cues) else "stated"
    moods = [base] * len(words)
    for cue in cues:
        mood, reach = cue.meaning["mood"], cue.meaning["reach"]
        imagined = imagined or reach == "text"
        end = next(at for at in ends if at >= cue.end) if reach == "clause" else len(words)
        if reach in ("clause", "sentence", "text") and (mood == "aside" or not imagined) and _applies(cue, moods):
            moods[cue.first : end] = [mood] * (end - cue.first)
    for cue in cues:
        if cue.meaning["reach"] in ("whole_clause", "sentence_so_far"):
            _set_around(cue, words, moods, ends)
    return moods, imagined


def _swallows(part: Part, cue: Part) -> bool:
    """A cue's words mean something else inside a longer part: "with" in "packed with"."""
    return part.first <= cue.first and cue.end <= part.end and part.first < cue.first and part.role not in _OPEN_ROLES


_OPEN_ROLES = ("stop", "join", "ask", "filler")


def _outermost(cues: list[Part]) -> list[Part]:
    """Of cues that overlap, the first and longest."""
    kept: list[Part] = []
    for cue in cues:
        if not kept or cue.end > kept[-1].end:
            kept.append(cue)
    return kept


def _applies(cue: Part, moods: Sequence[Mood]) -> bool:
    """Inside a supposition nothing is granted or asked, short of a turn or a question that follows it."""
    if moods[cue.first] != "aside" or cue.meaning["mood"] == "aside":
        return True
    return cue.meaning["reach"] == "sentence"


def _only_asks(words: Sequence[str], parts: Sequence[Part], cues: Sequence[Part]) -> bool:
    """ "Lots of bars here?" and "cafes near me" ask; "Lots of bars here, right?" and "No bars, so where?" state first."""
    if any(cue.first and cue.meaning["reach"] == "sentence" and cue.meaning["mood"] == "asked" for cue in cues):
        return False
    if words[-1] != "?":
        return not any(part.role in ("be", "exists", "amount", "not", "figure", "supply") for part in parts)
    return not (len(words) > 3 and words[-3] == "," and words[-2] in _TAG_WORDS)


def _clause_ends(words: Sequence[str], parts: Sequence[Part]) -> list[int]:
    """The first word of each stop, but for the commas and brackets inside a list."""
    stops = [
        part.first
        for part, following in zip(parts, [*parts[1:], parts[-1]], strict=True)
        if part.role == "stop" and not part.meaning.get("example") and not _inside_list(words[part.first], following)
    ]
    return [*stops, len(words)]


def _inside_list(word: str, following: Part) -> bool:
    return word in ("(", ")") or (word == "," and following.role in ("kind", "adjective", "figure", "count"))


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
