"""Attach the parts of a clause to the place that they are about.

A word that no pattern reads counts by where it stands. Beside a noun, it may pick among the places. After the verb, it
is said of them. Before both, it is chatter ("Coffee lovers will adore the..."), unless a question has begun.
"""

from collections.abc import Sequence

from groundway.language.reading.mentions.mention import Mention
from groundway.language.reading.parsing.meaning import Part
from groundway.language.reading.parsing.sentences import Sentence
from groundway.places.kinds import kind

SCARCE = ("none", "lack", "hardly", "few")
ODD = ("unknown", "unmapped", "label")
DETERMINES = ("determiner", "count", "amount", "nearest", "ask", "exists", "join", "from", "than", "compare")
_QUANTIFIES = ("determiner", "count", "amount")
_BEFORE_A_NOUN = (*_QUANTIFIES, *ODD, "nearest", "adjective", "quality", "hours", "near")
_NOT_READ = (*ODD, "count", "kind")
_SAYS_NOTHING = ("filler", "idiom", "adjective", "determiner", "pronoun", "called", "restricts", "figure")
_CONDITIONS = ("walk", "near", "hours", "quality", "street", "direction", "from")
_AROUND_A_REQUEST = ("please", "kindly", "me", "us", "with", "out", "up")
_MOST_ODD_ADJECTIVES = 2


def noun_phrase(sentence: Sentence, clause: Sequence[Part], head: Part) -> Mention:
    """The head, with the adjectives and determiners before it."""
    at = first = clause.index(head)
    while first and _modifies(clause[first - 1], clause[first:at]):
        first -= 1
    odd = [place for place in range(first, at) if clause[place].role in ("unknown", "label")]
    is_determined = any(part.role in DETERMINES for part in clause[max(first - 1, 0) : min(odd, default=at)])
    # In a question, no verb can follow "is": "how far is zorblax cafe".
    is_determined |= (
        sentence.from_user
        and first > 0
        and sentence.words(clause[first - 1]) in ("is", "are")
        and sentence.mood(head) == "asked"
    )
    if odd and (not is_determined or len(odd) > _MOST_ODD_ADJECTIVES):
        first = odd[-1] + 1  # they are more likely a verb than adjectives
    mention = Mention(head, sentence.mood(head), clause[first].first)
    for part in clause[first : at + 1]:
        if part.role in ODD:
            mention.narrowed.append(part)
            mention.parts.append(part)
        else:
            mention.add(part, said=False)
    return mention


def _modifies(part: Part, later: Sequence[Part]) -> bool:
    if part.role not in _BEFORE_A_NOUN or part.meaning.get("verb") or part.meaning.get("shifts"):
        return False
    return part.role in (*_QUANTIFIES, "nearest") or not any(each.role in (*_QUANTIFIES, "nearest") for each in later)


def attach_lead(mention: Mention, parts: Sequence[Part], sentence: Sentence) -> None:
    """What stands before the noun phrase."""
    is_asked = sentence.from_user and mention.mood == "asked"
    openers = (at for at, part in enumerate(parts) if part.role == "ask" or sentence.words(part) in ("need", "want"))
    # Between "how far" and its place there is no room for a condition: "how far must I carry my bags to the station".
    is_a_walk = any(part.meaning.get("how_far") for part in parts)
    is_a_sentence = any(part.role == "be" for part in parts)
    mention.clouded |= not sentence.from_user and _is_under_a_strange_verb(mention, parts, sentence)
    opened = next(openers, len(parts) * is_a_sentence) if is_asked else len(parts)
    opened = len(parts) if is_asked and _is_a_bare_request(mention, parts, sentence) else opened
    for at, part in enumerate(parts):
        is_cut_off = any(each.role in ("unknown", "unmapped", "idiom", "figure") for each in parts[at + 1 :])
        denies = part.role == "not" or part.meaning.get("amount") in SCARCE
        if part.meaning.get("clouds") or (denies and is_cut_off):
            mention.clouded = True
        elif part.meaning.get("shifts") and not is_cut_off:
            mention.narrowed.append(part)
        elif _is_its_purpose(part, mention):
            continue
        elif part.role in _NOT_READ:
            mention.unread += [part] * (
                (at >= opened and not (is_a_walk and part.role != "unmapped"))
                or (part.role == "count" and not is_cut_off)
            )
        elif part.role in ("exists", "amount", "supply", "quality") and is_cut_off:
            continue
        elif part.role not in _SAYS_NOTHING or part.meaning.get("town"):
            mention.add(part, said=True)


def _is_a_bare_request(mention: Mention, lead: Sequence[Part], sentence: Sentence) -> bool:
    """ "Share the nearest bank" asks for it, whatever the verb."""
    rest = [part for part in lead if sentence.words(part) not in _AROUND_A_REQUEST]
    is_a_verb = [part.role for part in rest] == ["unknown"] and not sentence.tokens[rest[0].first].plural
    return is_a_verb and mention.is_the_one and "nearest" in mention.picks


def _is_under_a_strange_verb(mention: Mention, lead: Sequence[Part], sentence: Sentence) -> bool:
    """ "The audit ruled out a bank" and "you'd be loath to find a bank" may say that there is none."""
    if mention.head.role != "kind" or mention.is_the_one or mention.has("amount", "nearest"):
        return False
    for part in reversed(lead):
        is_infinitive = part.role == "exists" and part.first and sentence.tokens[part.first - 1].word == "to"
        if part.role != "filler" and not is_infinitive:
            return part.role == "unknown"
        if sentence.words(part) in ("i", "we", "you", "at", "in", "from"):
            break  # it is no verb's object: "catch a film at a cinema"
    return False


def attach_tail(mention: Mention, parts: Sequence[Part], sentence: Sentence, *, said: bool = False) -> None:
    """What follows a place picks among such places, up to its verb."""
    relative = placed = is_restricted = False
    for at, part in enumerate(parts):
        if placed and sentence.from_user and mention.mood == "stated" and sentence.words(part) in ("i", "we"):
            break  # a new clause, with no comma: "With a bank 100 m away I can sell the car"
        if part.role == "restricts":
            relative, said, placed, is_restricted = True, False, False, True
        elif part.meaning.get("verb") or part.role in ("exists", "not"):
            said, relative = said or not relative, False
        if _is_its_purpose(part, mention):
            continue
        if part.role in _NOT_READ or part.meaning.get("clouds"):
            # "No café sells wine" has its verb there, and so has "cafés nearby keep you going".
            is_verb = at == 0 and part.role == "unknown" and not sentence.words(part).endswith(("ing", "ed"))
            said = said or is_verb
            is_aside = sentence.from_user and mention.mood == "stated" and at > 0 and not is_restricted
            narrows = part.meaning.get("shifts") or not (said or placed or is_aside)
            (mention.narrowed if narrows else mention.unread).append(part)
        elif part.role == "not" and not said:
            mention.narrowed.append(part)
        elif part.meaning.get("town") or not (part.role in (*_SAYS_NOTHING, "exists") or _ends_a_question(part)):
            mention.add(part, said=said or part.role in ("ask", "compare", "than") or _is_a_vague_supply(part))
        mention.judged += [part] * (part.role == "adjective" or sentence.words(part) == "like")
        placed = placed or part.role in ("walk", "near", "from", "supply")


def _is_its_purpose(part: Part, mention: Mention) -> bool:
    """ "A café for a coffee" adds nothing, but "a bakery for breakfast" does."""
    wanted = [kind(name) for name in part.meaning.get("kinds", ())]
    return part.role == "kind" and any(
        each.covers([own]) or each.id == own for each in wanted for own in mention.picks.get("kinds", ())
    )


def _ends_a_question(part: Part) -> bool:
    """The last words of "how many bars are there"."""
    return part.meaning.get("ask") == "exists"


def _is_a_vague_supply(part: Part) -> bool:
    return part.role == "supply" and not part.meaning.keys() & {"count", "per"}


def go_on(mention: Mention, clause: Sequence[Part], sentence: Sentence) -> None:
    """ ", just 200 m away" and "and is cheap" are said of the place; ", perfect for a lazy morning" is chatter."""
    body = [part for part in clause[1:] if part.role not in ("filler", "determiner", "pronoun", "adjective")]
    is_predicate = clause[0].meaning.get("verb") or clause[0].role == "join"
    opening = " ".join(map(sentence.words, clause[:2]))
    if opening in (", which is", ", which make") and "walk" in mention.says:  # "is 1 km away, which is a trek"
        body = [part for part in body if part.role != "unknown"]
    is_a_no = [part.role for part in body] in (["not"], ["not", "supply"])  # "School: not available"
    is_a_value = [part.role for part in clause[1:]] == ["unknown"] and not sentence.from_user  # "School: pending"
    is_predicate = is_predicate or ((is_a_no or is_a_value) and sentence.words(clause[0]) in (":", "—"))
    openers = _CONDITIONS if _has_another_subject(clause, sentence) else (*_CONDITIONS, "be", "supply")
    if not body or not (is_predicate or body[0].role in openers):
        is_apposed = sentence.words(clause[0]) in (",", "(", "—")
        body = [part for part in body if is_apposed and part.role in ("unmapped", "walk", "nearest")]
    if any(part.role == "not" for part in body) != mention.has("negated") and mention.says.keys() - {"exists"}:
        mention.unread += body  # one clause is denied and the other is not
    else:
        attach_tail(mention, body, sentence, said=True)


def _has_another_subject(clause: Sequence[Part], sentence: Sentence) -> bool:
    """ ", this flat is a dream" and ", I'm starving" say nothing of the place."""
    return any(
        "home.dwelling" in part.patterns or (sentence.from_user and sentence.words(part) in ("i", "we"))
        for part in clause[1:2]
    )


def lead_up(mention: Mention, clause: Sequence[Part], sentence: Sentence) -> None:
    """ "Within five minutes," and "Which is closer," come before their place. "We fancy a film tonight," is apart."""
    is_apart = any(part.role in ("unknown", "figure") for part in clause)
    leads = ("walk",) if is_apart else (*_CONDITIONS, "ask", "compare", "nearest")
    kept = [part for part in clause if part.role in leads or (part.meaning.get("shifts") and not is_apart)]
    attach_lead(mention, kept, sentence)
