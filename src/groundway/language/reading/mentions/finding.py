"""Find the places that a sentence speaks of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundway.language.reading.mentions.attaching import (
    DETERMINES,
    SCARCE,
    attach_lead,
    attach_tail,
    go_on,
    lead_up,
    noun_phrase,
)
from groundway.language.reading.mentions.linking import mark_before, shared_along_lists, with_origins, with_pairs_joined
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Part
from groundway.language.reading.parsing.sentences import Sentence, is_english

Clause = list[Part]
_NOUNS = ("kind", "name", "unknown", "label", "figure", "adjective", "unmapped", "pronoun", "count", "nearest")


def mentions_of(sentence: Sentence, *, may_refer: bool) -> list[Mention]:
    """The places spoken of, in order. With `may_refer`, "it" may be an earlier sentence's."""
    parts = list(_with_nouns_settled(sentence))
    clauses, mentions = list(_clauses(parts)), list[Mention]()
    headless = []
    for clause in clauses:
        own = [noun_phrase(sentence, clause, head) for head in _heads(clause, may_refer or bool(mentions))]
        _attach_within(sentence, clause, own)
        mentions += own
        headless += [] if own else [clause]
    targets = with_origins(sentence, clauses, mentions)
    for clause in headless if targets else ():
        _attach_headless(sentence, clause, targets)
    return shared_along_lists(sentence, parts, with_pairs_joined(sentence, parts, targets))


def unspoken_mention(sentence: Sentence) -> Mention:
    """What a sentence with no place asks of the last one: "And within ten minutes?"."""
    mention = Mention(Part("pronoun", 0, 0, {}), "asked", 0)
    asked = [part for part in sentence.parts if sentence.mood(part) == "asked"]
    attach_lead(mention, [part for part in asked if part.role not in ("stop", "join", "kind", "name")], sentence)
    return mention


def _with_nouns_settled(sentence: Sentence) -> Iterator[Part]:
    """ "The nearest locksmith" is a kind, but "a 2 bed flat" is none. "It has none" leaves its noun out."""
    edge = Part("stop", 0, 0, {})
    parts = sentence.parts
    for before, part, after in zip([edge, *parts], parts, [*parts[1:], edge], strict=False):
        is_last = after.role not in _NOUNS and sentence.words(after) not in ("of", "more")
        is_everyday = is_english(sentence.words(part)) and not part.meaning.get("plural") and before.role != "nearest"
        is_due = not is_everyday and before.role in DETERMINES and before.meaning.get("article") != "my"
        if (
            part.role == "label"
            and is_last
            and (is_due or len(parts) <= 2)
            and (sentence.from_user or part.meaning["plural"])
        ):
            yield replace(part, role="kind")
            continue
        yield part
        quantifies = part.role == "count" or sentence.words(part) in ("none", "any")
        follows_a_verb = before.role in ("exists", "not") or before.meaning.get("amount") == "lack"
        if quantifies and follows_a_verb and after.role in ("stop", "near", "walk", "from"):
            yield Part("pronoun", part.end - 1, part.end, {"elided": True})


def _clauses(parts: Sequence[Part]) -> Iterator[Clause]:
    """Each begins with the stop or the join that opens it."""
    clause: Clause = []
    for part, following in zip(parts, [*parts[1:], parts[-1]], strict=True):
        if part.role in ("stop", "join") and _is_between_adjectives(clause, following):
            continue
        if part.role in ("stop", "join") and clause:
            yield clause
            clause = []
        clause.append(part)
    yield clause


def _is_between_adjectives(clause: Clause, following: Part) -> bool:
    """ "A lack of dedicated, well-kept parks"."""
    roles = [part.role for part in clause[-3:]]
    is_open = "amount" in roles[:-1] and set(roles[roles.index("amount") + 1 :]) <= {"unknown", "adjective"}
    return is_open and following.role in ("unknown", "adjective", "kind")


def _heads(clause: Clause, may_refer: bool) -> list[Part]:
    """ "It" is a place only where no other is spoken of: not in "how far is it to the beach"."""
    named = [part for part in clause if part.role in ("kind", "name")]
    # In "get cash from an ATM", the need only says what the place is for.
    held = {name for part in named if not part.meaning.get("need") for name in part.meaning.get("kinds", ())}
    named = [part for part in named if not (part.meaning.get("need") and held)]
    pronoun = next((part for part in clause if part.role == "pronoun"), None)
    marks = [
        part for part in clause if part.role == "than" or (part.meaning.get("origin") and "between" not in part.meaning)
    ]
    is_its_subject = (
        pronoun
        and named
        and [part.role for part in clause if pronoun.end <= part.first < named[0].first][:2] == ["be", "determiner"]
    )
    if pronoun and may_refer and (len(named) <= len(marks) or is_its_subject):
        return sorted([pronoun, *named], key=lambda part: part.first)
    return named


def _attach_within(sentence: Sentence, clause: Clause, mentions: Sequence[Mention]) -> None:
    """What stands around an origin or a rival is said of the main place."""
    if not mentions:
        return
    taken = [part for mention in mentions for part in mention.parts]
    loose = [part for part in clause if part not in taken and part.role not in ("stop", "join")]
    main = next((mention for mention in mentions if not mark_before(clause, mention)), mentions[0])
    attach_lead(main, [part for part in loose if part.first < mentions[0].first], sentence)
    for mention, end in zip(mentions, [*(each.first for each in mentions[1:]), clause[-1].end], strict=True):
        owner = main if mark_before(clause, mention) else mention
        tail = [part for part in loose if mention.head.end <= part.first < end]
        if owner.first > mention.first:
            attach_lead(owner, tail, sentence)
        else:
            attach_tail(owner, tail, sentence, said=owner is not mention and _has_its_verb(owner))
        is_denied = any(
            each.clouded or each.has("negated") or each.all.get("amount") in SCARCE
            for each in mentions
            if each.first < mention.first
        )
        mention.clouded = mention.clouded or (
            is_denied and mention.head.role == "kind" and not mention.has("count", "amount", "nearest")
        )


def _has_its_verb(mention: Mention) -> bool:
    return any(part.meaning.get("verb") and part.first > mention.head.first for part in mention.parts)


def _attach_headless(sentence: Sentence, clause: Clause, targets: list[Mention]) -> None:
    """A clause with no place of its own goes on about the one before, or leads up to the first."""
    # After a bracket, the sentence goes on about the place before it.
    opened = (
        part.first for part in reversed(sentence.parts) if part.first < clause[0].first and sentence.words(part) == "("
    )
    place = next(opened, clause[0].first) if sentence.words(clause[0]) == ")" else clause[0].first
    earlier = [each for each in targets if each.head.first < place] or [
        each for each in targets if each.head.first < clause[0].first
    ]
    body = [part for part in clause if part.role not in ("stop", "join")]
    if not body:
        return
    if not earlier:
        lead_up(targets[0], body, sentence)
    elif any(part.role == "figure" for part in body):
        return
    elif any(part.role == "ask" for part in body):
        # "Where is the bank, and when does it open?"
        again = Mention(Part("pronoun", body[0].first, body[0].first, {}), "asked", body[0].first)
        attach_lead(again, body, sentence)
        targets.insert(len(earlier), again)
    elif sentence.mood(body[-1]) == earlier[-1].mood:
        go_on(earlier[-1], clause, sentence)
