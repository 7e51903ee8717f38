"""One count against another: "more bars than restaurants", "cafés are the most common"."""

from collections.abc import Iterator

from groundway.claims.facts import MEASURES, Facts
from groundway.claims.findings import Finding, found
from groundway.claims.moods import STATED
from groundway.claims.terms import Sentence, Term

GROUP_TAGS = 4  # a thing with this many categories is a group of things
_NOUNS = {"residents": "residents", "people": "residents", "buildings": "buildings"}


def check_comparisons(sentence: Sentence, facts: Facts, settled: set[int]) -> Iterator[Finding]:
    for place in sentence.having("comparison", "outnumber", "commonest"):
        if sentence[place].mood != STATED or sentence[sentence.skip(place - 1, -1, "link", "degree")].has("negation"):
            continue
        if sentence[place].has("commonest"):
            yield from _commonest(sentence, place, facts, settled)
        elif pair := _compared(sentence, place):
            first, second = (_counted(sentence[at], facts) for at in pair)
            if first and second:
                settled.update(pair)
                kind = sentence[place].role("comparison") or "more"
                yield found(sentence[place], _holds(kind, first[0], second[0]), first[1], f"{first[2]} {second[2]}")


def check_only(sentence: Sentence, facts: Facts) -> Iterator[Finding]:
    """ "The only food shops are bakeries" is wrong if the brief lists other food shops."""
    for place in sentence.having("thing"):
        only = sentence.skip(place - 1, -1, "neutral")
        verb = sentence.skip(place + 1, 1, "aside", "near", "neutral")
        group = facts.words.things[sentence[place].role("thing")]
        defines = sentence[only].text == "only" and sentence[only - 1].text == "the" and sentence[verb].has("be")
        if not defines or len(group.tags) < GROUP_TAGS or sentence[place].mood != STATED:
            continue
        named = [facts.words.things[sentence[at].role("thing")] for at in sentence.having("thing") if at > verb]
        others = [tag for tag in group.tags if facts.count((tag,)) and not any(tag in each.tags for each in named)]
        if named and others:
            listed = ", ".join(f"{tag.replace('_', ' ')} {facts.count((tag,)):,.0f}" for tag in others[:4])
            yield found(sentence[only], False, f"poi_by_category.{others[0]}", f"The data also lists: {listed}.")


def _compared(sentence: Sentence, place: int) -> tuple[int, int] | None:
    filler = ("near", "degree", "neutral", "article", "definite", "auxiliary", "aside")
    if sentence[place].has("outnumber"):
        return sentence.skip(place - 1, -1, *filler), sentence.skip(place + 1, 1, *filler)
    than = next((at for at in range(place + 2, place + 6) if sentence[at].text in ("than", "as")), None)
    if than is None:
        return None
    second = sentence.skip(than + 1, 1, *filler)
    return place + 1, sentence.skip(second + 1, 1, *filler) if sentence[second].text == "there" else second


def _counted(term: Term, facts: Facts) -> tuple[float, str, str] | None:
    if term.has("thing"):
        thing = facts.words.things[term.role("thing")]
        count = facts.count(thing.tags)
        return None if count is None or thing.subset else (count, facts.field_of(thing), facts.count_sentence(thing))
    measure = _NOUNS.get(term.role("noun"), "")
    value = facts.value(measure)
    return None if value is None else (value, MEASURES[measure].field, facts.sentence(measure))


def _holds(kind: str, first: float, second: float) -> bool:
    if kind == "same":
        return first >= 0.8 * second
    if kind == "twice":
        return first > 0 and 1.5 * second <= first <= 3 * second
    return first > second if kind == "more" else first < second


def _commonest(sentence: Sentence, place: int, facts: Facts, settled: set[int]) -> Iterator[Finding]:
    places = [at for at in sentence.clause(place) if sentence[at].has("thing")]
    things = {at: facts.words.things[sentence[at].role("thing")] for at in places}
    named = [at for at, thing in things.items() if 0 < len(thing.tags) < GROUP_TAGS and thing.tags != ("*",)]
    if len(named) != 1 or sentence[place - 2].text == "one of":
        return
    # "The most common shops" are compared with shops only.
    group = next((thing.tags for thing in things.values() if len(thing.tags) >= GROUP_TAGS), tuple(facts.categories))
    thing, top = things[named[0]], max(group, key=lambda tag: facts.count((tag,)) or 0, default=None)
    count, most = facts.count(thing.tags), facts.count((top,)) if top else None
    if top and count is not None and most:
        settled.add(named[0])
        holds = True if count >= most else False if count < most / 2 else None
        evidence = f"{facts.count_sentence(thing)} The most common is {top.replace('_', ' ')}, with {most:,.0f}."
        yield found(sentence[place], holds, "poi_by_category", evidence)
