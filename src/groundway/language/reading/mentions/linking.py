"""How two places of a sentence are tied: one is the other's origin, its rival, its name, or next in a list."""

from collections.abc import Sequence
from dataclasses import replace

from groundway.language.reading.mentions.attaching import ODD, SCARCE
from groundway.language.reading.mentions.mention import GRAMMAR, Mention
from groundway.language.reading.parsing.meaning import Part, only, without
from groundway.language.reading.parsing.sentences import Sentence

_PASSED_OVER = ("filler", "not", "walk", "near", "direction", "determiner", "pronoun", "hours", "quality", "street")
_LONGEST_START = 6  # parts
_APPOSES = (",", "(", ":", "—")


def mark_before(parts: Sequence[Part], mention: Mention) -> Part | None:
    """The "from" or "than" that stands just before a place."""
    before = _part_before(parts, mention)
    return before if before and (before.role == "than" or before.meaning.get("origin")) else None


def with_origins(sentence: Sentence, clauses: Sequence[Sequence[Part]], mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions that are no origin. "200 m from Spar" is about Spar, if nothing else is spoken of."""
    parts, targets = [part for clause in clauses for part in clause], list(mentions)
    for mention in mentions:
        clause = next(each for each in clauses if mention.head in each)
        free = [each for each in targets if each is not mention and not mark_before(parts, each)]
        owners = _walked_to_from(mention, clause, free, sentence)
        for owner in owners:
            owner.origin, owner.narrowed = mention, owner.narrowed + mention.narrowed
            if owner.head not in clause:
                owner.says = only(mention.says, "ask", "walk", "within") | owner.says
        if owners:
            targets.remove(mention)
    return targets


def _walked_to_from(mention: Mention, clause: Sequence[Part], free: list[Mention], sentence: Sentence) -> list[Mention]:
    before, beside = _part_before(clause, mention), [each for each in free if each.head in clause]
    earlier = [each for each in free if each.first < mention.first][-1:]
    if before and sentence.words(before) == "to":  # "the nearest pharmacy to Spar"
        return [each for each in earlier if each in beside and each.has("nearest") and not each.origin]
    if not (before and before.meaning.get("origin")) or (mention.is_plural and not mention.has("nearest")):
        return []
    if beside or before.meaning.keys().isdisjoint({"walk", "near"}):
        # "From Spar, how far is the bank?", and not "With no bank, what do I bring from the airport?"
        later = [each for each in free if each.first > mention.first]
        return beside or (later if len(clause) <= _LONGEST_START else [])
    # "Spar, 200 m from the station"
    is_apposed = clause[0].role == "stop" and not any(part.role in ("be", "exists") for part in clause)
    return [each for each in earlier if is_apposed and each.is_one_place and not each.has("walk")]


def with_pairs_joined(sentence: Sentence, parts: Sequence[Part], mentions: Sequence[Mention]) -> list[Mention]:
    """Two mentions become one where they are compared, or are the same place: "Spar is the nearest supermarket"."""
    joined = list(mentions[:1])
    for mention, following in zip(mentions[1:], [*mentions[2:], None], strict=False):
        last, between = joined[-1], _between(parts, joined[-1], mention)
        is_listed = following and any(part.role == "join" for part in _between(parts, mention, following)[:1])
        if _are_compared(sentence, last, mention, between):
            last.other, last.says = mention, without(mention.says, "ask") | last.says
            last.either = between[-1].role == "join"
            last.picks |= only(mention.picks, "walk", "within")
            last.narrowed, last.unread = last.narrowed + mention.narrowed, last.unread + mention.unread
            last.parts += mention.parts
        elif _are_the_same(sentence, last, mention, between, bool(is_listed)):
            joined[-1] = _identified(last, mention)
        else:
            joined.append(mention)
    return joined


def _are_compared(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part]) -> bool:
    if one.other or not between or not (one.has("compare") or "compare" in other.says):
        return False
    is_as = one.all.get("compare") in ("as_many", "twice") and any(sentence.words(part) == "as" for part in between)
    is_choice = between[-1].role == "join" and (between[-1].meaning.get("either") or one.mood == "asked")
    return is_as or bool(is_choice) or any(part.role == "than" for part in between)


def _are_the_same(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part], is_listed: bool) -> bool:
    kinds = [each for each in (one, other) if each.head.role == "kind"]
    if len(kinds) != 1 or one.subject or one.other or any(part.meaning.get("shifts") for part in between):
        return False
    if not between:
        return other.head.role != "pronoun"
    kind, links = kinds[0], [part for part in between if part.role not in _PASSED_OVER]
    if kind.is_plural or other.head.role == "pronoun" or any(part.role == "join" for part in links):
        return False
    if not links:  # "buy bread at Spar", "Is Spar really a bakery?"
        return sentence.words(between[-1]) in ("at", "as") or (one.says.get("ask") == "whether" and other is kind)
    if links[-1].role in ("be", "called") or (links[-1].role == "exists" and kind is one):
        return True
    is_apposed = sentence.words(links[-1]) in _APPOSES and len(links) <= 2 and not is_listed
    if (
        is_apposed
        and links[0].role == "be"
        and (other.says.keys() & {"walk", "open"} and one.says.keys() & {"walk", "open"})
    ):
        return False  # "A bank is 20 m away, Spar is 200 m away"
    return is_apposed and (kind is one or kind.has("article", "nearest"))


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


def shared_along_lists(sentence: Sentence, parts: Sequence[Part], mentions: Sequence[Mention]) -> list[Mention]:
    """In "there is no bank, bar or café within 200 m", each has what stands before the first and after the last."""
    lists: list[list[Mention]] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if lists and _continues(sentence, parts, lists[-1], mention, following):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    for items, following in zip(lists, lists[1:], strict=False):
        links = [part.role for part in _between(parts, items[-1], following[0]) if part.role not in _PASSED_OVER]
        if links[-1:] == ["be"] and "stop" not in links and items[-1].has("the_only"):
            items[-1].named_as = tuple(following)
    return [mention for items in lists for mention in (_shared(parts, items) if len(items) > 1 else items)]


def _continues(
    sentence: Sentence, parts: Sequence[Part], items: Sequence[Mention], mention: Mention, following: Mention | None
) -> bool:
    between = _separators(parts, items[-1], mention)
    if not between or between[-1].meaning.get("verb"):
        return False
    if between[-1].role == "join" or between[-1].meaning.get("example"):
        return True
    # A first comma begins a list only if the list goes on: not in "with no supermarket, shops are busy".
    goes_on = len(items) > 1 or bool(following and _separators(parts, mention, following))
    return sentence.words(between[-1]) in (",", "(") and goes_on


def _separators(parts: Sequence[Part], one: Mention, other: Mention) -> list[Part]:
    """What parts two places, if it is no more than parts the items of a list."""
    between = [part for part in _between(parts, one, other) if part.role != "filler" and "count" not in part.meaning]
    return between if all(part.role in ("join", "stop") for part in between) else []


def _shared(parts: Sequence[Part], items: list[Mention]) -> list[Mention]:
    first, last = items[0], items[-1]
    separators = _between(parts, first, last)
    for mention in items[1:]:
        _inherit(mention, first, [part for part in first.parts if part.first < first.head.first])
    for mention in items[:-1]:
        _inherit(mention, last, [part for part in last.parts if part.first > last.head.first])
        mention.origin = mention.origin or last.origin
        mention.unread += [part for part in last.unread if part.first > last.head.first]
    if first.all.get("count", {}).get("value") == 0:
        for mention in items[1:]:
            mention.picks = {"amount": "none"} | mention.picks
    if any(part.meaning.get("example") for part in separators):
        return _with_examples(items)
    either = any(part.meaning.get("either") for part in separators)
    bare = (each for each in items[1:] if not each.has("count") and (either or each.first == each.head.first))
    group = (first, *bare)
    for mention in group if len(group) == len(items) and all(each.head.role == "kind" for each in group) else ():
        mention.group, mention.either = group, either
    return items


def _with_examples(items: list[Mention]) -> list[Mention]:
    """ "Lacks services such as schools" speaks only of schools; "12 cafés, including Roma" puts Roma among them."""
    first, *examples = items
    for example in examples:
        if example.name and not example.subject:
            example.says = without(example.says, "amount") | {"near": "here"}
            example.picks = without(example.picks, "amount") | only(first.picks, "kinds")
        elif example.all.get("amount") not in (None, "none", "lack"):
            example.clouded = example.all["amount"] in SCARCE
            example.picks, example.says = without(example.picks, "amount"), without(example.says, "amount")
    return items if first.has("count") else examples


def _inherit(mention: Mention, giver: Mention, parts: Sequence[Part]) -> None:
    has_own_amount, has_article = mention.has("count", "amount"), mention.has("article")
    mention.says = without(mention.says, "exists") if giver.has("negated") else mention.says
    for part in parts:
        slots = without(part.meaning, *GRAMMAR)
        is_the_givers_own = slots.keys() & {"count", "rate"} or (
            part.role in (*ODD, "quality") and part.first < giver.head.first
        )
        is_overruled = part.role in ("amount", "nearest", "determiner") and has_own_amount
        is_another = slots.get("amount", "none") not in SCARCE and has_article  # "many bars and a bank"
        if slots and not (is_the_givers_own or is_overruled or is_another or mention.has(*slots)):
            mention.add(part, said=not giver.says.keys().isdisjoint(slots))
    mention.clouded = mention.clouded or giver.clouded


def _part_before(parts: Sequence[Part], mention: Mention) -> Part | None:
    return next((part for part in reversed(parts) if part.first < mention.first), None)


def _between(parts: Sequence[Part], one: Mention, other: Mention) -> list[Part]:
    return [part for part in parts if one.head.end <= part.first < other.first]
