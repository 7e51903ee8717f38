"""Find the places that a sentence speaks of."""

from collections.abc import Sequence
from dataclasses import replace

from groundway.language.reading.mentions.attaching import SCARCE, attach_lead, attach_tail, go_on, lead_up, noun_phrase
from groundway.language.reading.mentions.linking import as_a_choice, mark_before, with_origins, with_pairs_joined
from groundway.language.reading.mentions.lists import shared_along_lists
from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.mentions.nouns import Clause, clauses_of, heads_of, with_nouns_settled
from groundway.language.reading.parsing.meaning import Part
from groundway.language.reading.parsing.sentences import Sentence


def mentions_of(sentence: Sentence, *, may_refer: bool) -> list[Mention]:
    """The places spoken of, in order. With `may_refer`, "it" may be an earlier sentence's."""
    parts = list(with_nouns_settled(sentence))
    clauses, headless = list(clauses_of(parts)), []
    mentions: list[Mention] = []
    for clause in clauses:
        if own := [noun_phrase(sentence, clause, head) for head in heads_of(clause, may_refer or bool(mentions))]:
            _attach_within(sentence, clause, own)
            mentions += own
        else:
            headless.append(clause)
    targets = with_origins(clauses, mentions)
    for mention in targets:  # "Apart from Spar, there is no supermarket."
        mention.narrowed += [part for part in parts if part.meaning.get("excepts") and part not in mention.narrowed]
    if choice := as_a_choice(sentence, parts, targets):
        return [choice]
    for clause in headless if targets else ():
        _attach_headless(sentence, clause, targets)
    return shared_along_lists(sentence, parts, with_pairs_joined(sentence, parts, targets))


def unspoken_mention(sentence: Sentence) -> Mention:
    """What a sentence with no place asks of the last one: "And within ten minutes?"."""
    mention = Mention(Part("pronoun", 0, 0, {}), "asked", 0)
    asked = [part for part in with_nouns_settled(sentence) if sentence.mood(part) == "asked"]
    attach_lead(mention, [part for part in asked if part.role not in ("stop", "join", "kind", "name")], sentence)
    return mention


def _attach_within(sentence: Sentence, clause: Clause, mentions: Sequence[Mention]) -> None:
    """What stands around an origin or a rival is said of the main place."""
    taken = [part for mention in mentions for part in mention.parts]
    loose = [part for part in clause if part not in taken and part.role not in ("stop", "join")]
    main = next((mention for mention in mentions if not mark_before(clause, mention)), mentions[0])
    attach_lead(main, [part for part in loose if part.first < mentions[0].first], sentence)
    is_denied = False
    for mention, end in zip(mentions, [*(each.first for each in mentions[1:]), clause[-1].end], strict=True):
        owner = main if mark_before(clause, mention) else mention
        tail = [part for part in loose if mention.head.end <= part.first < end]
        if owner.first > mention.first:
            attach_lead(owner, tail, sentence)
        else:
            attach_tail(owner, tail, sentence, said=owner is not mention and _has_its_verb(owner))
        # "A lack of shops for buying bread" doesn't say that there is a bakery.
        mention.clouded |= is_denied and mention.head.role == "kind" and not mention.has("count", "amount", "nearest")
        is_what_it_is_not = mention.name and [part.role for part in tail] == ["be", "not"]  # "Spar is not a bakery"
        if not is_what_it_is_not:
            is_denied |= mention.clouded or mention.has("negated") or mention.all.get("amount") in SCARCE


def _has_its_verb(mention: Mention) -> bool:
    return any(part.meaning.get("verb") and part.first > mention.head.first for part in mention.parts)


def _attach_headless(sentence: Sentence, clause: Clause, targets: list[Mention]) -> None:
    """A clause with no place of its own goes on about the one before, or leads up to the first."""
    earlier = [each for each in targets if each.head.first < clause[0].first]
    body = [part for part in clause if part.role not in ("stop", "join")]
    if not earlier:
        lead_up(targets[0], body, sentence)
    elif not body or any(part.role == "figure" for part in body):
        return
    elif earlier[0].ask in ("count", "what") and _lacks_its_subject(body):
        attach_tail(earlier[0], body[1:], sentence, said=True)  # "How many bars (not pubs) are within 300 m?"
        earlier[0].unread += [each.head for each in earlier[1:] if not each.has("negated")]
    elif any(part.role == "ask" for part in body) or _turns_about(earlier[-1], body):
        # "Where is the bank, and when does it open?", "Spar is open on Saturdays but not on Sundays."
        again = Mention(
            replace(body[0], role="pronoun", meaning={}, patterns=()), sentence.mood(body[-1]), body[0].first
        )
        attach_lead(again, body, sentence)
        targets.insert(len(earlier), again)
    elif [part.role for part in body] == ["walk"] and _only_reword(earlier):
        for mention in earlier:
            attach_tail(mention, body, sentence, said=True)
    elif sentence.mood(body[-1]) == earlier[-1].mood:
        go_on(_before_brackets(sentence, clause, earlier), clause, sentence)


def _only_reword(earlier: Sequence[Mention]) -> bool:
    """ "Is there a pharmacy, you know, a chemist, within 300 m?" has one walk for both."""
    first, *others = earlier
    return first.ask in ("count", "exists") and not first.has("walk") and not any(each.says for each in others)


def _lacks_its_subject(body: Clause) -> bool:
    return body[0].meaning.get("ask") == "whether" and [part.role for part in body[1:2]] in (["walk"], ["near"])


def _turns_about(mention: Mention, body: Clause) -> bool:
    """Whether a clause gives other hours than the one before, or turns its sense, and so stands on its own."""
    is_denied = any(part.role == "not" for part in body)
    hours = {slot for part in body for slot in part.meaning if slot in ("open", "at", "until", "opens", "closes")}
    differs = is_denied != mention.has("negated") or mention.has(*hours)
    has_a_condition = any(part.role in ("hours", "quality", "walk", "street") for part in body)
    return differs and has_a_condition and (mention.is_one_place or mention.is_pronoun) and bool(mention.says)


def _before_brackets(sentence: Sentence, clause: Clause, earlier: Sequence[Mention]) -> Mention:
    """After a bracket closes, the sentence goes on about the place before it opened."""
    brackets = [at for at, token in enumerate(sentence.tokens[: clause[0].first]) if token.word == "("]
    outside = [each for each in earlier if brackets and each.first < brackets[-1]]
    return outside[-1] if outside and sentence.words(clause[0]) == ")" else earlier[-1]
