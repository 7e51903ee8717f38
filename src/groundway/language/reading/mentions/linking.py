"""How two places of a sentence are tied: one is the other's origin, its rival or its name."""

from collections.abc import Sequence
from dataclasses import replace

from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.mentions.nouns import is_mark
from groundway.language.reading.parsing.meaning import Part, only, without
from groundway.language.reading.parsing.sentences import Sentence

PASSED_OVER = ("filler", "not", "walk", "near", "direction", "determiner", "pronoun", "hours", "quality", "street")
_LONGEST_START = 6  # parts
_SAYS_MORE = ("hours", "quality", "street", "walk", "near", "kind", "direction", "not", "adjective")
_APPOSES = (",", "(", ":", "—")


def mark_before(parts: Sequence[Part], mention: Mention) -> Part | None:
    """The "from" or "than" that stands just before a place."""
    before = _part_before(parts, mention)
    return before if before and is_mark(before) else None


def with_origins(clauses: Sequence[Sequence[Part]], mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions that are no origin. "200 m from Spar" is about Spar, if nothing else is spoken of."""
    parts, targets = [part for clause in clauses for part in clause], list(mentions)
    for mention in mentions:
        clause = next(each for each in clauses if mention.head in each)
        free = [each for each in targets if each is not mention and not mark_before(parts, each)]
        owners = _walked_to_from(mention, clause, free)
        for owner in owners:
            start = owner.origin if owner.origin and mention.is_pronoun else mention  # "At Spar, ... from there?"
            owner.origin, owner.narrowed = start, owner.narrowed + mention.narrowed
            if owner.head not in clause:
                owner.says = only(mention.says, "ask", "walk", "within") | owner.says
        if owners:
            targets.remove(mention)
    return targets


def _walked_to_from(mention: Mention, clause: Sequence[Part], free: list[Mention]) -> list[Mention]:
    before, beside = _part_before(clause, mention), [each for each in free if each.head in clause]
    earlier = [each for each in free if each.first < mention.first][-1:]
    if not (before and before.meaning.get("origin")) or (mention.is_plural and not mention.has("nearest")):
        return []
    if beside or before.meaning.keys().isdisjoint({"walk", "near"}):
        # "From Spar, how far is the bank?", and not "With no bank, what do I bring from the airport?"
        later = [each for each in free if each.first > mention.first]
        return beside or (later if len(clause) <= _LONGEST_START else [])
    # "Spar, 200 m from the station"
    is_apposed = clause[0].role == "stop" and not any(part.role in ("be", "exists") for part in clause)
    return [each for each in earlier if is_apposed and each.is_one_place and not each.has("walk")]


def as_a_choice(sentence: Sentence, parts: Sequence[Part], mentions: Sequence[Mention]) -> Mention | None:
    """A question that weighs two places, in any order of words: "Library or market, which is closer?"."""
    asked = [part for part in parts if sentence.mood(part) == "asked"]
    is_a_bare_pair = _is_a_bare_pair(parts, mentions)
    if len(mentions) == 3 and mentions[0].mood == "aside":
        mentions = mentions[1:]  # "If I want a coffee, which is closer, a café or a bar?"
    if len(mentions) == 3 and not mentions[0].name and all(each.name for each in mentions[1:]):
        mentions = mentions[1:]  # "Which hotel is closer, the Ritz or the Savoy?"
    # "Library or market, which is closest?" picks between them, as "the closest library or market" does not.
    is_open = all(each.name or not each.picks.get("nearest") for each in mentions)
    is_named = all(each.name for each in mentions) or (is_open and any(each.meaning.get("either") for each in parts))
    weighs = [part for part in parts if "compare" in part.meaning or (part.role == "nearest" and is_named)]
    if len(mentions) != 2 or not (weighs or is_a_bare_pair) or not asked:
        return None
    one, other = mentions
    if not any(
        part.role == "join" or sentence.words(part) in ("vs", "versus") for part in parts_between(parts, one, other)
    ):
        return None
    walks = [part for part in asked if part.role == "walk"]
    choice = replace(one, mood="asked", other=other, either=True, origin=one.origin or other.origin)
    choice.says = {"ask": "what", "compare": weighs[0].meaning.get("compare", "nearer") if weighs else "nearer"}
    choice.says |= only(walks[0].meaning, "walk", "within") if walks else {}
    choice.parts, choice.narrowed = [*one.parts, *other.parts, *weighs, *walks[:1]], one.narrowed + other.narrowed
    choice.unread = [part for part in asked if part.role in ("unknown", "unmapped")]
    return choice


def _is_a_bare_pair(parts: Sequence[Part], mentions: Sequence[Mention]) -> bool:
    """ "Which is it to be, Spar or Lidl?": of all that may be meant, the map can weigh only the walks."""
    is_a_pair = all(each.name for each in mentions) and any(part.meaning.get("either") for part in parts)
    asks_which = all(part.meaning.get("ask", "what") == "what" for part in parts)
    return is_a_pair and asks_which and not any(part.role in _SAYS_MORE for part in parts)


def with_pairs_joined(sentence: Sentence, parts: Sequence[Part], mentions: Sequence[Mention]) -> list[Mention]:
    """Two mentions become one where they are compared, or are the same place: "Spar is the nearest supermarket"."""
    mentions = _with_the_rival_last(parts, mentions)
    joined = list(mentions[:1])
    for mention, following in zip(mentions[1:], [*mentions[2:], None], strict=False):
        last, between = joined[-1], parts_between(parts, joined[-1], mention)
        is_listed = following and any(part.role == "join" for part in parts_between(parts, mention, following)[:1])
        if _are_compared(sentence, last, mention, between):
            last.other, last.says = mention, without(mention.says, "ask") | last.says
            last.picks |= only(mention.picks, "walk", "within")
            last.narrowed, last.unread = last.narrowed + mention.narrowed, last.unread + mention.unread
            last.parts += mention.parts
        elif _is_its_start(sentence, parts, last, mention, between):
            mention.origin, mention.says = last, last.says | mention.says
            mention.narrowed, mention.unread = last.narrowed + mention.narrowed, last.unread + mention.unread
            mention.mood = "asked" if mention.ask else mention.mood
            joined[-1] = mention
        elif _is_said_to_have_them(sentence, last, mention, between):
            last.origin, last.says = mention, mention.says | last.says
            last.narrowed, last.unread = last.narrowed + mention.narrowed, last.unread + mention.unread
            last.parts += mention.parts
        elif last.name and _has_it(sentence, mention, between):
            last.unread += [mention.head, *mention.narrowed, *mention.unread]
        elif _are_the_same(sentence, last, mention, between, bool(is_listed)):
            joined[-1] = _identified(last, mention)
            joined[-1].is_apposed = sentence.words(between[-1]) in _APPOSES if between else last.is_the_one
            if not between and last.name and sentence.spelled(last.head)[-2:] in ("'s", "’s"):
                joined[-1].narrowed.append(replace(mention.head, meaning={"shifts": True}))  # "Spar's car park"
        elif _lies_inside(sentence, last, mention, between):
            last.narrowed.append(replace(mention.head, meaning={"shifts": True}))
            last.says = mention.says | without(mention.picks, *mention.head.meaning, "article") | last.says
        else:
            joined.append(mention)
    return joined


def _with_the_rival_last(parts: Sequence[Part], mentions: Sequence[Mention]) -> Sequence[Mention]:
    """ "Compared with Spar, Lidl is closer" and "Of Spar and Lidl, Lidl is closer" have no "than"."""
    if len(mentions) not in (2, 3) or not (last := mentions[-1]).has("compare", "nearest"):
        return mentions
    picked = only(last.picks, "name", "kinds")
    rivals = [each for each in mentions[:-1] if only(each.picks, "name", "kinds") != picked]
    mark = mark_before(parts, mentions[0])
    is_led = len(mentions) == 3 or (mark and mark.role == "than" and last.has("compare"))
    if len(rivals) != 1 or not is_led or any(part.role == "than" and part is not mark for part in parts):
        return mentions
    if len(mentions) == 3 and (mentions[0].says or mentions[1].says or "nearest" in last.picks):
        return mentions
    last.other, last.says = rivals[0], {"compare": "nearer"} | without(last.says, "nearest")
    last.parts += [part for each in mentions[:-1] for part in each.parts]
    return [last]


def _is_its_start(
    sentence: Sentence, parts: Sequence[Part], one: Mention, other: Mention, between: Sequence[Part]
) -> bool:
    """ "Spar and Lidl are 200 m apart", "Spar to the beach: 200 m", "Spar has a bank nearby", "Spar: nearest bank?"."""
    links = [sentence.words(part) for part in between]
    if one.origin or other.origin or len(links) != 1:
        return False
    is_bare = not one.says.keys() - {"ask", "how_far"} and all(each.role != "filler" for each in parts[:1])
    is_a_leg = links == ["to"] or (links == ["—"] and one.has("how_far"))
    is_a_kind = other.head.role == "kind"
    is_a_leg |= links == [":"] and is_a_kind and other.mood == "asked" and other.has("nearest", "ask")
    has_it_near = links in (["has"], ["have"]) and is_a_kind and other.has("walk", "near") and one.picks.get("mapped")
    return (links == ["and"] and other.has("apart")) or bool(one.name and ((is_bare and is_a_leg) or has_it_near))


def _is_said_to_have_them(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part]) -> bool:
    """ "How many cafés does Spar have within 200 m?"."""
    following = [token.word for token in sentence.tokens[other.head.end :][:1]]
    is_inverted = [sentence.words(part) for part in between] == ["does"] and following == ["have"]
    return is_inverted and one.head.role == "kind" and bool(other.name) and other.has("walk", "near")


def _has_it(sentence: Sentence, other: Mention, between: Sequence[Part]) -> bool:
    """ "Spar is near and has a pharmacy", which is not the area's pharmacy."""
    words = [sentence.words(part) for part in between[-2:]]
    return words in (["has"], ["and", "has"], ["it", "has"]) and not other.has("walk", "near")


def _lies_inside(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part]) -> bool:
    """ "A playground in Central Park" or "a hotel with a pool", which no query holds."""
    if [sentence.words(part) for part in between] == ["with"]:
        return one.head.role == "kind" and not other.has("count", "amount")
    is_joined = bool(between) and all(part.role in ("filler", "be", "ask") for part in between)
    return (
        is_joined
        and one.head.role == "kind"
        and sentence.words(between[-1]) in ("in", "at")
        and not one.picks.get("need")
    )


def _are_compared(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part]) -> bool:
    if one.other or not between or not (one.has("compare") or "compare" in other.says):
        return False
    is_as = one.all.get("compare") == "as_many" and any(sentence.words(part) == "as" for part in between)
    return is_as or any(part.role == "than" for part in between)


def _are_the_same(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part], is_listed: bool) -> bool:
    kinds = [each for each in (one, other) if each.head.role == "kind"]
    if len(kinds) != 1 or one.subject or one.other or any(part.meaning.get("shifts") for part in between):
        return False
    if one.mood != other.mood and (not sentence.from_user or "nearest" in other.picks):
        return False  # "If you need groceries, Spar is near", "Done at Spar, nearest bar?"
    if not between:
        return not other.is_pronoun
    kind, links = kinds[0], [part for part in between if part.role not in PASSED_OVER]
    is_among = kind.is_one_of and not kind.has("nearest")
    if (
        kind.picks.get("article") == "every"
        or (kind.is_plural and not is_among)
        or other.is_pronoun
        or any(part.role in ("join", "ask") for part in links)
    ):
        return False
    if not links:  # "buy bread at Spar", "Is Spar really a bakery?"
        return (sentence.words(between[-1]) in ("at", "as") and bool(kind.picks.get("need") or kind is other)) or (
            one.says.get("ask") == "whether" and other is kind
        )
    if links[-1].role == "exists" and kind is one:  # "For bread, there is Spar", but not "You need no car, there is"
        return not kind.has("negated") and not kind.clouded
    if links[-1].role in ("be", "called"):
        return True
    is_apposed = sentence.words(links[-1]) in _APPOSES and len(links) <= 2 and not is_listed
    has_its_own_verb = any(part.role == "be" and part.first == other.head.end for part in other.parts)
    if is_apposed and kind is one and has_its_own_verb and (kind.has("negated") or kind.clouded):
        return False  # "Don't bother with the bus, Spar is near"
    each_has_its_own = all(each.says.keys() & {"walk", "open"} for each in (one, other))
    is_a_table = sentence.words(links[-1]) == "," and one.has("walk") and other.has("walk")
    if is_apposed and (is_a_table or (links[0].role == "be" and each_has_its_own)):
        return False  # "A bank is 20 m away, Spar is 200 m away", "bank 20 m, Spar 200 m"
    is_determined = kind.has("article") or (kind.has("nearest") and kind.mood != "asked")
    return is_apposed and (kind is one or is_determined or sentence.words(links[-1]) == "(")


def _identified(one: Mention, other: Mention) -> Mention:
    named, kind = (other, one) if one.head.role == "kind" else (one, other)
    return replace(
        kind,
        mood=one.mood,
        parts=sorted(one.parts + other.parts, key=lambda part: part.first),
        says=named.says | without(named.picks, "name", "mapped", "article", "many") | kind.says,
        narrowed=one.narrowed + other.narrowed,
        unread=one.unread + other.unread,
        clouded=one.clouded or other.clouded,
        origin=kind.origin or named.origin,
        subject=named,
    )


def _part_before(parts: Sequence[Part], mention: Mention) -> Part | None:
    return next((part for part in reversed(parts) if part.first < mention.first), None)


def parts_between(parts: Sequence[Part], one: Mention, other: Mention) -> list[Part]:
    return [part for part in parts if one.head.end <= part.first < other.first]
