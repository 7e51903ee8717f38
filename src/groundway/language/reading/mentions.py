"""Give each place that a sentence speaks of its conditions, and the words about it that no pattern read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from groundway.language.reading.meaning import Meaning, Mood, Part, merged
from groundway.language.reading.sentences import Sentence

_BEFORE_A_NOUN = ("determiner", "count", "amount", "nearest", "adjective", "quality", "unmapped", "unknown", "label")
_NOT_READ = ("unknown", "unmapped", "label", "name", "count")
_DETERMINES = ("determiner", "count", "amount", "nearest", "ask", "exists", "join", "from", "than", "compare")
_SAYS_NOTHING = ("filler", "idiom", "adjective", "determiner", "pronoun", "called", "restricts", "figure")
_HOW_MANY = ("count", "amount", "article", "nominal")
_MOST_ODD_ADJECTIVES = 3


@dataclass(eq=False)
class Mention:
    """A place, or places, as one sentence speaks of them."""

    head: Part
    mood: Mood
    start: int  # its noun phrase's first word
    parts: list[Part] = field(default_factory=list)
    picks: Meaning = field(default_factory=Meaning)  # which places: "the nearest Italian restaurant"
    says: Meaning = field(default_factory=Meaning)  # of them: "is open on Sundays"
    narrowed: list[Part] = field(default_factory=list)  # not read, and may pick among the places: "cheap cafés"
    unread: list[Part] = field(default_factory=list)  # not read, and said of them
    clouded: bool = False  # a negation may or may not reach it
    origin: "Mention | None" = None
    other: "Mention | None" = None  # what it is compared with
    subject: "Mention | None" = None  # the name that it is said to have
    listed_with: "list[Mention]" = field(default_factory=list)  # later places under the same "how many" or "no"
    listed_under: "Mention | None" = None  # the first of such a list
    either: bool = False  # its list is joined by "or"

    @property
    def all(self) -> Meaning:
        return self.says | self.picks

    @property
    def first(self) -> int:
        return self.start

    def add(self, part: Part, *, said: bool) -> None:
        meaning: Meaning = {slot: value for slot, value in part.meaning.items() if slot not in _GRAMMAR}  # type: ignore[assignment]
        both = merged(self.says if said else self.picks, meaning)
        if both is None and not set(meaning) <= {"article", "near", "ask", "exists", "plural", "need"}:
            self.narrowed.append(part)
        elif said:
            self.says = both or self.says
        else:
            self.picks = both or self.picks
        self.parts.append(part)


_GRAMMAR = frozenset({"verb", "origin", "between", "unread", "example", "either"})


def mentions_of(sentence: Sentence, *, may_refer: bool) -> list[Mention]:
    """The places spoken of, in order. With `may_refer`, a clause with none may be about an earlier sentence's."""
    parts = _with_labels_settled(sentence.parts)
    clauses = list(_clauses(parts))
    heads = [[_noun_phrase(sentence, clause, part) for part in _heads(clause, may_refer)] for clause in clauses]
    for clause, mentions in zip(clauses, heads, strict=True):
        _attach_within(sentence, clause, mentions)
    mentions = [mention for each in heads for mention in each]
    targets = _with_origins(sentence, parts, clauses, mentions)
    _attach_headless(sentence, clauses, heads, targets)
    targets = _with_pairs_joined(sentence, parts, targets)
    _share_along_lists(parts, targets)
    return targets


def unspoken_mention(sentence: Sentence) -> Mention:
    """What a sentence with no place asks of the last one: "And within ten minutes?"."""
    mention = Mention(Part("pronoun", 0, 0, {}), "asked", 0)
    parts = [part for part in sentence.parts if sentence.mood(part) == "asked" and part.role not in ("stop", "join")]
    _attach_lead(mention, [part for part in parts if part.role not in ("kind", "name")], sentence)
    return mention


def _with_labels_settled(parts: Sequence[Part]) -> list[Part]:
    """ "The nearest locksmith" is a kind; "a 2 bed flat" has none."""
    settled = list(parts)
    for at, (before, part) in enumerate(pairwise(parts), 1):
        is_last = at + 1 == len(parts) or parts[at + 1].role not in ("kind", "unknown", "label", "filler", "figure")
        if part.role == "label" and is_last and before.role in _DETERMINES and before.meaning.get("article") != "my":
            settled[at] = replace(part, role="kind")
    return settled


def _clauses(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """Each begins with the stop or the join that opens it."""
    clause: list[Part] = []
    for part in parts:
        if part.role in ("stop", "join") and clause:
            yield clause
            clause = []
        clause.append(part)
    yield clause


def _heads(clause: Sequence[Part], may_refer: bool) -> list[Part]:
    """ "It" is a place only where no other is spoken of: not in "how far is it to the beach"."""
    named = [part for part in clause if part.role in ("kind", "name")]
    pronoun = next((part for part in clause if part.role == "pronoun"), None)
    marks = [part for part in clause if part.role in ("from", "than") and not part.meaning.get("between")]
    is_free = len(named) <= len([mark for mark in marks if mark.role == "than" or mark.meaning.get("origin")])
    if pronoun and may_refer and is_free:
        return sorted([pronoun, *named], key=lambda part: part.first)
    return named


def _noun_phrase(sentence: Sentence, clause: Sequence[Part], head: Part) -> Mention:
    """The head, with the adjectives and determiners before it."""
    before: list[Part] = []
    for part in reversed(clause[: clause.index(head)]):
        is_adjective = part.role in ("unknown", "unmapped", "label") or (part.role == "hours" and not before)
        has_determiner = any(each.role in ("determiner", "count", "amount") for each in before)
        fits = part.role in _BEFORE_A_NOUN or (part.role == "hours" and "verb" not in part.meaning)
        if not fits or (is_adjective and has_determiner) or (part.role in ("hours", "quality") and has_determiner):
            break
        before.insert(0, part)
    odd = [part for part in before if part.role in ("unknown", "label")]
    opener = clause[clause.index(before[0]) - 1] if before else head
    # With no determiner before them, odd words are more likely a verb than adjectives.
    while odd and before[0] in odd and (opener.role not in _DETERMINES or len(odd) > _MOST_ODD_ADJECTIVES):
        opener = before.pop(0)
        odd.remove(opener)
    mention = Mention(head, sentence.mood(head), (before or [head])[0].first)
    for part in (*before, head):
        mention.add(part, said=False)
        if part.role in ("unknown", "unmapped", "label"):
            mention.narrowed.append(part)
    return mention


def _attach_within(sentence: Sentence, clause: Sequence[Part], mentions: Sequence[Mention]) -> None:
    """What comes before the first place, or after any, is said of the first that is no origin."""
    if not mentions:
        return
    taken = [part for mention in mentions for part in mention.parts]
    marked = [mention for mention in mentions if _mark_before(clause, mention)]
    main = next((mention for mention in mentions if mention not in marked), mentions[0])
    loose = [part for part in clause if part not in taken and part.role not in ("stop", "join")]
    _attach_lead(main, [part for part in loose if part.first < mentions[0].first], sentence)
    owner = main
    for mention, following in zip(mentions, [*mentions[1:], None], strict=True):
        owner = main if mention in marked else mention
        tail = [part for part in loose if mention.head.first < part.first < (following.first if following else 1e9)]
        _attach_tail(owner, tail, sentence, said=mention is not owner and bool(owner.says.get("exists")))


def _attach_lead(mention: Mention, parts: Sequence[Part], sentence: Sentence) -> None:
    """Odd words before a place are chatter, unless a question has begun: "how expensive is the nearest bar"."""
    asked = sentence.from_user and mention.mood == "asked"
    opened = next((at for at, part in enumerate(parts) if part.role == "ask"), 0) if asked else len(parts)
    for at, part in enumerate(parts):
        if part.role == "not" and any(each.role in ("unknown", "unmapped") for each in parts[at:]):
            mention.clouded = True
        elif part.meaning.get("shifts"):
            mention.narrowed.append(part)
        elif part.role in _NOT_READ:
            if at >= opened or part.role == "count":
                mention.unread.append(part)
        elif part.role not in _SAYS_NOTHING:
            mention.add(part, said=True)


def _attach_tail(mention: Mention, parts: Sequence[Part], sentence: Sentence, *, said: bool) -> None:
    """Up to its verb, what follows a place picks among such places."""
    relative = False
    for at, part in enumerate(parts):
        if part.role == "restricts":
            relative, said = True, False
        elif part.meaning.get("verb") or part.role in ("exists", "not"):
            said, relative = not relative, False
        if part.role in _NOT_READ:
            is_verb = part.role == "unknown" and not sentence.words(part).endswith(("ing", "ed")) and at == 0
            narrows = part.meaning.get("shifts") or not (said or is_verb or _follows_conditions(parts[:at]))
            (mention.narrowed if narrows else mention.unread).append(part)
            said = said or is_verb
        elif part.role == "not" and not said:
            mention.narrowed.append(part)
        elif part.role not in _SAYS_NOTHING and part.role != "exists":
            mention.add(part, said=said or part.role in ("ask", "supply", "compare", "than"))


def _follows_conditions(earlier: Sequence[Part]) -> bool:
    """In "cafés nearby keep you going", the odd words no longer pick among cafés."""
    placed = [at for at, part in enumerate(earlier) if part.role in ("walk", "near", "from", "supply")]
    return bool(placed) and not any(part.role == "restricts" for part in earlier[placed[-1] :])


def _mark_before(parts: Sequence[Part], mention: Mention) -> Part | None:
    """The "from" or "than" that stands just before a place."""
    before = next((part for part in reversed(parts) if part.end <= mention.first), None)
    return before if before and (before.role == "than" or before.meaning.get("origin")) else None


def _with_origins(
    sentence: Sentence, parts: Sequence[Part], clauses: Sequence[Sequence[Part]], mentions: Sequence[Mention]
) -> list[Mention]:
    """The mentions that are no origin. "200 m from Spar" is about Spar, if nothing else is spoken of."""
    targets = list(mentions)
    for mention in mentions:
        mark = _mark_before(parts, mention)
        clause = next(each for each in clauses if mention.head in each)
        before = next((part for part in reversed(clause) if part.end <= mention.first), mention.head)
        earlier = [each for each in targets if each.first < mention.first and each.head in clause]
        if sentence.words(before) == "to" and earlier and "nearest" in earlier[-1].all and not earlier[-1].origin:
            owners = earlier[-1:]  # "the nearest pharmacy to Spar"
        elif mark and mark.meaning.get("origin"):
            free = [each for each in targets if each is not mention and not _mark_before(parts, each)]
            owners = [each for each in free if each.head in clause]
            if not owners and not {"walk", "near"} & set(mark.meaning):
                owners = free
                for owner in owners:
                    owner.says = {
                        slot: mention.says[slot] for slot in ("ask", "walk", "within") if slot in mention.says
                    } | owner.says  # type: ignore[literal-required, operator]
            elif not owners:
                owners = _list_before(parts, free, clause)
        else:
            continue
        for owner in owners:
            owner.origin = mention
            owner.narrowed += mention.narrowed
        if owners:
            targets.remove(mention)
    return targets


def _list_before(parts: Sequence[Part], mentions: Sequence[Mention], clause: Sequence[Part]) -> list[Mention]:
    """The place that ", 200 m from Spar" is said of."""
    earlier = [each for each in mentions if each.first < clause[0].first]
    is_apposed = clause[0].role == "stop" and not any(part.role in ("be", "exists") for part in clause)
    return [each for each in earlier[-1:] if is_apposed and "walk" not in each.all and is_named(each)]


def is_named(mention: Mention) -> bool:
    return "name" in mention.picks or "nearest" in mention.picks


def _attach_headless(
    sentence: Sentence, clauses: Sequence[list[Part]], heads: Sequence[list[Mention]], targets: list[Mention]
) -> None:
    """A clause with no place of its own goes on about the one before, or leads up to the first."""
    for clause in (clause for clause, own in zip(clauses, heads, strict=True) if not own):
        earlier = [each for each in targets if each.head.first < clause[0].first]
        body = [part for part in clause if part.role not in ("stop", "join")]
        if not targets or not body:
            continue
        if not earlier:
            conditions = [part for part in body if part.role in _LEADS_UP or part.meaning.get("shifts")]
            _attach_lead(targets[0], conditions, sentence)
        elif any(part.role == "ask" for part in body) and sentence.mood(body[-1]) == "asked":
            targets.insert(len(earlier), _asked_again(earlier[-1], body, sentence))
        elif sentence.mood(body[-1]) == earlier[-1].mood and not any(part.role == "figure" for part in body):
            _go_on(earlier[-1], clause, sentence)


_LEADS_UP = ("walk", "near", "hours", "direction", "street", "ask", "compare", "nearest")


def _asked_again(mention: Mention, body: Sequence[Part], sentence: Sentence) -> Mention:
    """ "Where is the bank, and when does it open?"."""
    again = Mention(
        replace(mention.head, first=body[0].first),
        "asked",
        body[0].first,
        [body[0]],
        mention.picks,
        origin=mention.origin,
    )
    again.picks = {slot: value for slot, value in mention.picks.items() if slot not in _HOW_MANY}  # type: ignore[assignment]
    _attach_lead(again, body, sentence)
    return again


def _go_on(mention: Mention, clause: Sequence[Part], sentence: Sentence) -> None:
    """ ", just 200 m away" and "and is cheap" are said of the place; ", perfect for a lazy morning" is chatter."""
    body = [part for part in clause[1:] if part.role not in ("filler", "determiner", "pronoun", "adjective")]
    opener = sentence.words(clause[0])
    if opener in ("(", ":") and body and body[0].role in ("count", "amount") and "count" not in mention.picks:
        mention.add(body.pop(0), said=False)  # "cafés (47)"
    is_predicate = clause[0].meaning.get("verb") or clause[0].role == "join"
    is_condition = bool(body) and body[0].role in (
        "walk",
        "near",
        "hours",
        "quality",
        "street",
        "direction",
        "be",
        "from",
    )
    if not (is_predicate or is_condition):
        body = [part for part in body if part.role in ("unmapped", "walk", "hours", "nearest") and opener in ",(—"]
    elif (
        "negated" not in mention.says and any(part.role == "not" for part in body) and mention.says.keys() - {"exists"}
    ):
        mention.unread += body  # one clause is denied and the other is not
        return
    _attach_tail(mention, body, sentence, said=True)


def _with_pairs_joined(sentence: Sentence, parts: Sequence[Part], mentions: list[Mention]) -> list[Mention]:
    """Two mentions become one where they are compared, or are the same place: "Spar is the nearest supermarket"."""
    joined: list[Mention] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        last = joined[-1] if joined else None
        between = [part for part in parts if last and last.head.end <= part.first and part.end <= mention.first]
        if last and _is_compared(sentence, last, mention, between):
            last.other, last.says = mention, _without_ask(mention.says) | last.says
            last.picks = last.picks | {s: mention.picks[s] for s in ("walk", "within") if s in mention.picks}  # type: ignore[literal-required, operator]
            last.narrowed, last.unread = last.narrowed + mention.narrowed, last.unread + mention.unread
            last.parts += mention.parts
        elif last and _is_the_same(sentence, last, mention, between, _is_listed(parts, mention, following)):
            joined[-1] = _identified(last, mention)
        else:
            joined.append(mention)
    return joined


def _without_ask(meaning: Meaning) -> Meaning:
    return {slot: value for slot, value in meaning.items() if slot != "ask"}  # type: ignore[return-value]


def _is_compared(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part]) -> bool:
    if one.other or not between or not ("compare" in one.all or "compare" in other.says):
        return False
    is_as = one.all.get("compare") in ("as_many", "twice") and any(sentence.words(part) == "as" for part in between)
    is_choice = between[-1].role == "join" and (between[-1].meaning.get("either") or one.mood == "asked")
    return is_as or bool(is_choice) or any(part.role == "than" for part in between)


def _is_the_same(sentence: Sentence, one: Mention, other: Mention, between: Sequence[Part], listed: bool) -> bool:
    if ("name" in one.picks) == ("name" in other.picks) and "pronoun" not in (one.head.role, other.head.role):
        return False
    kind = other if "name" in one.picks or one.head.role == "pronoun" else one
    links = [part for part in between if part.role not in ("filler", "not", "walk", "near", "direction", "determiner")]
    if kind.picks.get("plural") and "nearest" not in kind.picks and between or one.subject or one.other:
        return False
    if not between or (not links and sentence.words(between[-1]) in ("at", "as")):
        return True
    if not links:
        return one.says.get("ask") == "whether" and other is kind  # "Is Spar really a bakery?"
    if links[-1].role in ("be", "called") or (links[-1].role == "exists" and kind is one):
        return not any(part.role == "join" for part in links)
    is_apposed = links[-1].role == "stop" and sentence.words(links[-1]) in ",(:—" and len(links) <= 2
    return is_apposed and not listed and bool({"article", "nearest"} & set(kind.picks) or kind is one)


def _is_listed(parts: Sequence[Part], mention: Mention, following: Mention | None) -> bool:
    return following is not None and any(part.role == "join" for part in _between(parts, mention, following)[:1])


def _between(parts: Sequence[Part], one: Mention, other: Mention) -> list[Part]:
    return [part for part in parts if one.head.end <= part.first and part.end <= other.first]


def _identified(one: Mention, other: Mention) -> Mention:
    named, kind = (one, other) if "name" in one.picks or one.head.role == "pronoun" else (other, one)
    both = replace(kind, subject=named, origin=kind.origin or named.origin, mood=one.mood)
    both.parts = sorted(one.parts + other.parts, key=lambda part: part.first)
    conditions: Meaning = {
        s: v for s, v in named.picks.items() if s in ("walk", "within", "near", "nearest", "street", "direction")
    }  # type: ignore[assignment]
    both.says = named.says | conditions | kind.says
    both.narrowed, both.unread = one.narrowed + other.narrowed, one.unread + other.unread
    both.clouded = one.clouded or other.clouded
    return both


def _share_along_lists(parts: Sequence[Part], mentions: list[Mention]) -> None:
    """In "there is no bank, bar or café within 200 m", each has what stands before the first and after the last."""
    lists: list[list[Mention]] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if lists and _continues(parts, lists[-1], mention, following):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    for first, *others in (each for each in lists if len(each) > 1):
        last = others[-1]
        lead = [part for part in first.parts if part.first < first.head.first]
        tail = [part for part in last.parts if part.first > last.head.first and part.role != "count"]
        for mention in others:
            _inherit(mention, first, lead, bare=not {"count", "amount"} & set(mention.picks))
        for mention in (first, *others[:-1]):
            _inherit(mention, last, tail, bare=False)
            mention.origin = mention.origin or last.origin
            mention.unread += [part for part in last.unread if part.first > last.head.first]
        first.either = any(part.meaning.get("either") for part in _between(parts, first, last))
        if first.head.role == "kind" and not any(part.meaning.get("example") for part in _between(parts, first, last)):
            first.listed_with = [
                each
                for each in others
                if each.head.role == "kind"
                and (first.either or each.first == each.head.first)
                and "count" not in each.picks
            ]
        for mention in (first, *first.listed_with) if first.listed_with else ():
            mention.listed_under = first


def _continues(parts: Sequence[Part], items: list[Mention], mention: Mention, following: Mention | None) -> bool:
    between = [part for part in _between(parts, items[-1], mention) if part.role not in ("count", "filler")]
    if not between or any(part.role not in ("join", "stop") for part in between) or between[-1].meaning.get("verb"):
        return False
    if between[-1].role == "join" or between[-1].meaning.get("example") or len(items) > 1:
        return True
    # A first comma begins a list only if the list goes on: not in "with no supermarket, shops are busy".
    rest = _between(parts, mention, following) if following else []
    is_comma = "stop.mark" in between[-1].patterns and len(between[-1].patterns) > 0
    return is_comma and bool(rest) and all(part.role in ("join", "stop", "count") for part in rest)


def _inherit(mention: Mention, giver: Mention, parts: Sequence[Part], *, bare: bool) -> None:
    for part in parts:
        is_own = (
            part.role in ("quality", "count", "unknown", "unmapped", "adjective", "label")
            and part.first < giver.head.first
        )
        slots = set(part.meaning) - _GRAMMAR
        if (
            is_own
            or not slots
            or slots & set(mention.all)
            or (part.role in ("amount", "nearest", "determiner") and not bare)
        ):
            continue
        if part.role == "amount" and "article" in mention.picks and part.meaning["amount"] != "none":
            continue
        mention.add(part, said=bool(slots & set(giver.says)))
    mention.clouded = mention.clouded or giver.clouded
