"""Which parts of a text are put forward as true of this place.

Each term gets a mood:
- "stated": asserted, or taken for granted after "since", "why" and the like;
- "asked": inside a plain question or a wish, where only definite phrases ("the three parks") are taken for granted;
- "aside": supposed, quoted, said in general or said of somewhere else.
"""

from groundway.claims.terms import EDGE, Sentence, Term

STATED, ASKED, ASIDE = "stated", "asked", "aside"

_SUBJECTS = frozenset({"there", "it", "this", "the", "i", "we", "you", "they", "that", "these", "my", "people"})
_TAG_WORDS = frozenset({"right", "correct", "yes", "no", "yeah", "true", "eh", "ok", "okay", "agreed", "huh"})
_IS_OR_HAS = frozenset({"is", "has", "have", "lack", "lacks"})
_CONDITIONALS = frozenset({"would", "could", "might", "will"})


def mark_moods(sentences: list[Sentence]) -> None:
    """Set every term's mood. In a user's question, hearsay counts as a premise; in an answer it is only a quotation."""
    imagined = False
    for order, sentence in enumerate(sentences):
        _mark_scopes(sentence)
        later = sentences[order + 1 : order + 3]
        if _of_a_place_to_compare(sentence, later) if sentence.question else _defines_a_kind(sentence):
            for term in sentence.terms:
                term.mood = ASIDE
        for place in sentence.having("clause"):
            _set_clause_aside(sentence, place)
        starts = [place for place in sentence.having("mood") if sentence[place].role("mood") == "imagined"]
        for term in sentence.terms[0 if imagined else min(starts, default=len(sentence)) :]:
            term.mood = ASIDE
        # "Imagine a new mall. It has ten shops." goes on imagining.
        imagined = sentence.question and (imagined or bool(starts))


def _mark_scopes(sentence: Sentence) -> None:
    """Walk the sentence once. `base` is its standing mood, `inner` one that lasts to the end of a clause."""
    asks = sentence.question or sentence[len(sentence) - 1].text == "?"
    base, inner = ASKED if _bare_question(sentence) else STATED, None
    for place, term in enumerate(sentence.terms):
        cue = term.role("mood")
        if term.has("stop") and not (_inside_list(sentence, place) or _describes_a_wished_place(sentence, place)):
            inner = None
        if term.text == "and" and inner == ASKED and sentence[place + 1].text in ("there", "this", "it"):
            inner = None  # "She needs to rest and there are no benches."
        if term.has("turn") or term.text == ";" or (base == ASKED and _ends_cleft(sentence, place)):
            base = STATED
        if asks and (opened := _opened(sentence, place)):
            base, inner = (base if base == ASIDE and opened == ASKED else opened), None
        elif cue == "granted" or (base == ASKED and _takes_for_granted(sentence, place)):
            inner = STATED if base != ASIDE or term.has("stop") else None
        elif cue == "supposed" or _inverted_condition(sentence, place):
            base, inner = ASIDE, None
        elif cue == "quoted" and not sentence.question:
            # "While it may seem empty, ..." ends at its comma.
            conceded = sentence[sentence.clause(place).start - 1].text in ("while", "although", "though")
            base, inner = (base, ASIDE) if conceded else (ASIDE, None)
        elif _of_the_whole_city(sentence, place) or _of_an_imagined_one(sentence, place):
            inner = ASIDE
        elif term.has("taste") and sentence.question and base == STATED and not _relishes_a_fact(sentence, place):
            inner = ASKED
        elif cue == "wished" and _said_to_suit(sentence, place):
            pass
        elif term.text in ("with", "without", "that", "where") and _of_places_in_general(sentence, place - 1):
            inner = ASIDE
        elif cue in ("wished", "mentioned") and base != ASIDE:
            term.mood = inner or base
            inner = ASKED if cue == "wished" else ASIDE
            continue
        term.mood = inner or base


def _defines_a_kind(sentence: Sentence) -> bool:
    """ "A coarse fabric has large plots", "By contrast, sparse areas have few shops"."""
    first = next((at + 1 for at in range(3) if sentence[at].text == ","), 0)
    first = 0 if any(sentence[at].has("trait", "size", "hint") for at in range(first)) else first
    if sentence[0].text == "in" and not first:  # "In a coarse fabric, buildings are large."
        first = 1
    noun = start = first + (sentence[first].text in ("a", "an"))
    while sentence[noun].has("trait", "size", "hint", "join") or sentence[noun].text in (",", "urban", "density"):
        noun += 1
    kind = noun > start and sentence[noun].has("place") and (start > first or sentence[noun].plural)
    return kind and any(sentence[at].has("be", "auxiliary", "exists") for at in range(noun + 1, noun + 10))


def _of_a_place_to_compare(sentence: Sentence, later: list[Sentence]) -> bool:
    """ "Camden is full of bars. Is this area similar?" Without the comparison, the name may be this place's own."""
    if _points_here(sentence):
        return False
    if any(term.role("cue") == "leaves" for term in sentence.terms):
        return True
    opens_with_name = not sentence[0].plural and (sentence[1].capital or sentence[1].has("be", "exists"))
    named = any(
        term.capital and term.unknown and (place or opens_with_name) for place, term in enumerate(sentence.terms)
    )
    recalled = any(
        term.text in ("was", "had") and sentence[place - 1].capital and sentence[place - 1].text not in _SUBJECTS
        for place, term in enumerate(sentence.terms)
    )
    return named and any(_points_here(each) and (recalled or _contrasts(each)) for each in later)


def _contrasts(sentence: Sentence) -> bool:
    """Who has just named this place goes on with "it", and not with "this area"."""
    words = " ".join(term.text for term in sentence.terms)
    return "this area" in words or any(term.role("cue") == "compares" for term in sentence.terms)


def _points_here(sentence: Sentence) -> bool:
    return any({"this", "here", "these"} & set(term.text.split()) for term in sentence.terms)


def _inside_list(sentence: Sentence, place: int) -> bool:
    """A comma or bracket between the things of one list."""
    following = sentence[sentence.skip(place + 1, 1, "join", "article", "example")]
    after_adjective = sentence[place - 1].has("size", "trait", "hint") and sentence[place + 1].unknown
    return sentence[place].text in (",", "(") and (after_adjective or following.has("thing", "hint", "trait", "size"))


def _describes_a_wished_place(sentence: Sentence, place: int) -> bool:
    """The comma and "where" of "they would prefer a suburb, where density is lower"."""
    where = place + (sentence[place].text == ",")
    noun = sentence[where - 1 - (sentence[where - 1].text == ",")]
    return sentence[where].text == "where" and noun.has("place", "trait") and not sentence.question


def _opened(sentence: Sentence, place: int) -> str | None:
    """The mood of a question that opens at `place`, if one does."""
    term, before = sentence[place], sentence[place - 1]
    if term.role("opens") == "granted" and (_asks_a_reason(term) or _starts_clause(before)):
        return ASKED if sentence[place + 1].text in ("not", "would", "might", "should") else STATED
    following = sentence[place + 1]
    if term.text in ("what", "how") and following.text not in ("a", "an"):
        # "What I like is..." and "I'm amazed how few..." ask nothing.
        return None if following.text in _SUBJECTS or before.role("mood") == "granted" else ASKED
    if term.has("auxiliary") and following.text == "not" and _starts_clause(before) and not before.has("join"):
        if term.text in _CONDITIONALS and sentence[place + 2].text in ("having", "being"):
            return ASKED  # "Would not having a gym matter?"
        # "Isn't it odd that...?" expects a yes, so its "not" denies nothing.
        following.roles = {"degree": ""}
        return ASKED if sentence[place + 2].text == "there" and sentence[place + 3].has("article") else STATED
    if term.has("auxiliary") and following.text in _SUBJECTS and not _has_subject(sentence, place):
        return ASKED
    if not _starts_clause(before):
        return None
    if term.text in ("which", "where", "when", "who") and before is not EDGE:
        return ASKED if sentence[len(sentence) - 1].text == "?" and _last_clause(sentence, place) else None
    return ASKED if term.has("auxiliary", "opens") and not (before.has("join") and following.has("amount")) else None


def _asks_a_reason(term: Term) -> bool:
    return term.text.startswith(("why", "how")) or term.text.endswith("why")


def _has_subject(sentence: Sentence, place: int) -> bool:
    """Tells "the best part is the parks" from "so is the park far"."""
    following = sentence[place + 1].text
    inverted = following in ("i", "we", "you") and not sentence[place].has("be")
    return not (inverted or _starts_clause(sentence[place - 1]))


def _starts_clause(before: Term) -> bool:
    return before.has("mark", "turn") or before.text in ("so", "and", "or", "then", "also", "please")


def _last_clause(sentence: Sentence, place: int) -> bool:
    return not any(term.text in (",", ";") for term in sentence.terms[place:])


def _bare_question(sentence: Sentence) -> bool:
    """ "Lots of bars here?" asks; "Lots of bars here, right?" and "No bars, so where...?" state first."""
    terms = sentence.terms
    if sentence[len(terms) - 1].text != "?" or (terms[-2:-1] and terms[-2].text in _TAG_WORDS):
        return False
    breaks = any(term.has("mark") or term.text in ("so", "but") for term in terms[:-1])
    return not breaks and not any(_opened(sentence, place) for place in range(1, len(terms)))


def _takes_for_granted(sentence: Sentence, place: int) -> bool:
    """ "With so many bars" or "when there is no school", inside a question."""
    term, before, following = sentence[place], sentence[place - 1], sentence[place + 1]
    if term.text in ("when", "as", "where", "while") and place:
        return (
            following.text == "there"
            or following.has("amount")
            or (following.text in _SUBJECTS and _is_or_has(sentence, place))
        )
    if term.text == "that":
        # "Is it a problem that there is no school?", but not "Is it true that...?"
        wondering = before.has("wondering", "thing", "place", "auxiliary") or before.role("mood") == "supposed"
        return not wondering and (following.text in _SUBJECTS or following.has("amount"))
    if term.text not in ("with", "without", "having"):
        return False
    opener = sentence[sentence.clause(place).start]
    supposing = any(sentence[at].text in _CONDITIONALS for at in sentence.clause(place))
    absent = following.role("amount") in ("none", "hardly")
    if before.has("place") and not (opener.has("opens") and following.has("nominal", "only")):
        # "How do people manage in an area with no bank?" is said of this one.
        situated = opener.has("opens") and sentence[place - 3].text in ("in", "did", "does") and not supposing
        return following.has("nominal") or (situated and bool(absent or term.text == "without" or following.number))
    if before.text == "," or following.has("nominal", "only", "definite") or _only_a_figure(sentence, place):
        return True
    if term.text == "having":
        return not supposing and opener.has("opens", "auxiliary") and before.has("auxiliary")
    return absent or (not supposing and opener.has("opens") and (term.text == "without" or bool(following.number)))


def _only_a_figure(sentence: Sentence, place: int) -> bool:
    """ "With a density of only 2,000"."""
    return any(sentence[at].has("only") and sentence[at + 1].number for at in range(place + 1, place + 5))


def _is_or_has(sentence: Sentence, conjunction: int) -> bool:
    verb = conjunction + (3 if sentence[conjunction + 2].has("place", "noun") else 2)
    return sentence[conjunction + 1].text in ("it", "this", "the") and sentence[verb].text in _IS_OR_HAS


def _ends_cleft(sentence: Sentence, place: int) -> bool:
    """The last "is" of "What is nice about it is that..."."""
    clause = sentence.clause(place)
    following = sentence[place + 1]
    introduces = following.text in ("that", "how", "having") or following.has("definite", "amount")
    asks = sentence[clause.stop].text == "?" and following.text != "that"
    return (
        sentence[place].text == "is"
        and sentence[clause.start].text.startswith("what")
        and place > clause.start + 2
        and introduces
        and not asks
    )


def _of_the_whole_city(sentence: Sentence, place: int) -> bool:
    """ "Chicago has hundreds of supermarkets" is not about the catchment."""
    term, before = sentence[place], sentence[place - 1]
    named = (
        term.capital and term.unknown and not term.plural and (before.has("stop") or before.role("mood") == "granted")
    )
    the_city = term.text == "city" and before.text == "the" and sentence[place - 2].text not in ("of", "in")
    of_any = _of_places_in_general(sentence, place) and term.text not in ("streets", "blocks", "corners")
    return ((named or the_city) and sentence[place + 1].text in ("has", "boasts")) or (
        of_any and sentence[place + 1].text == "have"
    )


def _of_an_imagined_one(sentence: Sentence, place: int) -> bool:
    """ "A coarse fabric would have large buildings"."""
    term = sentence[place]
    opens = (term.text in ("a", "an") or term.has("size", "trait")) and sentence[place - 1].has("stop")
    reach = sentence.clause(place)[: 8 if sentence.question else None]
    return opens and any(sentence[at].text == "would" for at in reach)


def _relishes_a_fact(sentence: Sentence, verb: int) -> bool:
    """ "I love having a park nearby" states one; "I love parks" doesn't."""
    subject = sentence[verb - 1].text in ("i", "we", "he", "she", "really", "not", "people", "families", "everyone")
    if not subject and not sentence[verb - 2].has("personal"):
        return True
    return sentence[verb + 1].text in ("having", "being", "it", "this", "about", "here", "is", "most", "best")


def _said_to_suit(sentence: Sentence, wish: int) -> bool:
    """An answer that calls the place right "for a family seeking space" says that it has space."""
    earlier = [sentence[at] for at in sentence.clause(wish) if at < wish]
    praised = any(term.role("cue") == "suits" for term in earlier)
    denied = any(term.has("negation") or term.text in ("less", "poorly", "if") for term in earlier)
    return praised and not denied and not sentence.question and sentence[wish].text.endswith(("ing", "ing for"))


def _of_places_in_general(sentence: Sentence, noun: int) -> bool:
    """ "Places with no parks" and "somewhere with a library" are not this place."""
    return (sentence[noun].has("place") and sentence[noun].plural and not sentence[noun - 1].has("definite")) or (
        sentence[noun].text in ("somewhere", "anywhere", "cities")
    )


def _inverted_condition(sentence: Sentence, place: int) -> bool:
    """ "Say there were no parks" and "Had it more parks, ..."."""
    if sentence[place].text in ("were", "should") and place == 0 and sentence[len(sentence) - 1].text != "?":
        return True
    return place == 0 and sentence[0].text in ("say", "had", "once") and sentence[1].text in _SUBJECTS | {"a"}


def _set_clause_aside(sentence: Sentence, place: int) -> None:
    kind, clause = sentence[place].role("clause"), sentence.clause(place)
    if kind == "general" and sentence.question:
        return  # "I usually shop at the market here" still takes the market for granted.
    first, last = clause.start, clause.stop
    if kind == "wanted":
        for at in clause:
            sentence[at].mood = ASKED if sentence[at].mood == STATED and sentence.question else sentence[at].mood
        return
    if kind == "elsewhere" and any(
        sentence[at].has("than") or sentence[at].text == "above" for at in range(first, place)
    ):
        first = place  # only what it is compared with is elsewhere
    if kind == "hearsay" and sentence.question:
        return
    if kind == "refuted":
        first = 0
    elif sentence[last].text == "," and clause.start == place and len(clause) <= 2:
        last = sentence.clause(last + 1).stop  # "Back home, there are no parks."
    elif sentence[relative := last + (sentence[last].text == ",")].text in ("where", "which", "that"):
        last = sentence.clause(relative + 1).stop
    for at in range(first, min(last, len(sentence))):
        if kind == "elsewhere" and at > place and sentence[at].text in ("here", "this"):
            break
        sentence[at].mood = ASIDE
