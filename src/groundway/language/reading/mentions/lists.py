"""The places of a list share what stands before the first and after the last."""

from collections.abc import Sequence
from itertools import pairwise

from groundway.language.reading.mentions.attaching import ODD, SCARCE
from groundway.language.reading.mentions.linking import PASSED_OVER, parts_between
from groundway.language.reading.mentions.mention import GRAMMAR, Mention
from groundway.language.reading.parsing.meaning import Part, only, without
from groundway.language.reading.parsing.sentences import Sentence


def shared_along_lists(sentence: Sentence, parts: Sequence[Part], mentions: Sequence[Mention]) -> list[Mention]:
    """In "there is no bank, bar or café within 200 m", each has what stands before the first and after the last."""
    lists: list[list[Mention]] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if lists and _continues(sentence, parts, lists[-1], mention, following):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    for items, later in pairwise(lists):
        links = [part.role for part in parts_between(parts, items[-1], later[0]) if part.role not in PASSED_OVER]
        if links[-1:] == ["be"] and "stop" not in links and items[-1].has("the_only"):
            items[-1].named_as = tuple(later)
    return [mention for items in lists for mention in (_shared(parts, items) if len(items) > 1 else items)]


def _continues(
    sentence: Sentence, parts: Sequence[Part], items: Sequence[Mention], mention: Mention, following: Mention | None
) -> bool:
    between = parts_between(parts, items[-1], mention)
    if [part.role for part in between] == ["stop", "ask"] and items[-1].ask == mention.ask:
        return True  # "How many bars and how many cafés are within 300 m?"
    if between and mention.name and _gives_examples(between[-1], mention) and items[-1].has("count"):
        return True
    between = _separators(parts, items[-1], mention)
    if not between or between[-1].meaning.get("verb"):
        return False
    if between[-1].role == "join" or _gives_examples(between[-1], mention):
        return True
    # A first comma begins a list only if the list goes on: not in "with no supermarket, shops are busy".
    goes_on = len(items) > 1 or bool(following and _separators(parts, mention, following))
    return sentence.words(between[-1]) in (",", "(") and goes_on


def _gives_examples(separator: Part, mention: Mention) -> bool:
    """ "Such as", or the colon of "two supermarkets: Spar and Lidl"."""
    return bool(separator.meaning.get("example") or (separator.meaning.get("colon") and mention.name))


def _separators(parts: Sequence[Part], one: Mention, other: Mention) -> list[Part]:
    """What parts two places, if it is no more than parts the items of a list."""
    between = [
        part for part in parts_between(parts, one, other) if part.role != "filler" and "count" not in part.meaning
    ]
    return between if all(part.role in ("join", "stop") for part in between) else []


def _shared(parts: Sequence[Part], items: list[Mention]) -> list[Mention]:
    first, last = items[0], items[-1]
    separators = parts_between(parts, first, last)
    for mention in items[1:]:
        _inherit(mention, first, [part for part in first.parts if part.first < first.head.first])
    for mention in items[:-1]:
        _inherit(mention, last, [part for part in last.parts if part.first > last.head.first])
        mention.origin = mention.origin or last.origin
        mention.unread += [part for part in last.unread if part.first > last.head.first]
    if first.all.get("count", {}).get("value") == 0:
        for mention in items[1:]:
            mention.picks = {"amount": "none"} | mention.picks
    if any(_gives_examples(part, items[1]) for part in separators if part.first < items[1].first or part.meaning):
        return _with_examples(items)
    if any(part.role == "ask" for part in separators):
        return items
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
            example.says |= only(first.all, "walk", "within") if not example.has("walk") else {}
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
