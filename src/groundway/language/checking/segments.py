"""Cut an answer into atomic claims, by the study's conventions: figures apart from what is made of them."""

import re
from collections.abc import Iterator

from groundway.language.reading.tokens import sentence_spans

_COUNT = r"""(?:(?:only|just|about|over|around)\s)? \**
    (?:\d[\d,.]{0,20}|no|one|two|three|four|five|six|seven|eight|nine|ten|a\ single) \** [\s%]"""
# A new claim begins after one of these matches.
_CUT = re.compile(
    rf"""; \s+
    | ,[*"”]* \s+ (?=(?:but|while|whereas|although|though|yet|so|which|because|with|as\ well\ as
        |and\ (?:the|it|there|a|its|you|they|this|these|nobody|everyone|everything|nothing|hardly|almost)
        |suggesting|indicating|making|meaning|reflecting|offering|providing|ensuring|leaving|allowing|supporting)\b)
    | , \s+ (?=(?:and\ |plus\ )?{_COUNT})
    | (?<![,\s]) \s+ (?=(?:and|plus)\ {_COUNT}|but\b|whereas\b|suggests?\ |indicates\ )
    | (?<=\d\)) ,? \s+ (?=(?:and\ )?[\w ]{{3,30}}\(\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_OPENING_CLAUSE = re.compile(
    r"(?:while|although|though|since|because|despite|given)\b(?:[^,()]|,\d|\([^()]*\)){0,300},\s+", re.IGNORECASE
)
_OFFER = re.compile(
    r"let me know|feel free|would you like|i hope|hope th|i can (?:also )?help"
    r"|if you(?:'d| would) like(?=.*\b(?:i|me|ask)\b)",
    re.IGNORECASE,
)
_CLOSERS = " *_\"”’')"
MIN_WORDS = 2


def split_claims(text: str) -> list[str]:
    """The claims of a text, in order. Questions back, offers of help and headings are not claims."""
    return [text[start:end] for start, end in claim_spans(text)]


def claim_spans(text: str) -> list[tuple[int, int]]:
    return [span for start, end in sentence_spans(text) for span in _spans_of_sentence(text, start, end)]


def _spans_of_sentence(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    sentence = text[start:end]
    ending = sentence.rstrip(_CLOSERS)[-1:]
    heading = text[max(start - 2, 0) : start] == "# "
    if heading or _OFFER.match(sentence) or ending == "?" or (ending == ":" and not _states_something(sentence)):
        return
    cuts = {found.end() for found in _CUT.finditer(sentence)}
    if opening := _OPENING_CLAUSE.match(sentence):
        cuts.add(opening.end())
    first, depth, last = 0, 0, 0
    for cut in sorted(cuts):
        depth += sentence.count("(", last, cut) - sentence.count(")", last, cut)
        last = cut
        piece = sentence[first:cut]
        words = piece.split()
        is_in_a_range = words[-2:-1] == ["between"]
        if depth <= 0 and len(words) >= MIN_WORDS and not (is_in_a_range or _only_attributes(piece)):
            yield start + first, start + first + len(piece.rstrip())
            first = cut
    yield start + first, end


def _states_something(lead_in: str) -> bool:
    """ "There are 12 supermarkets, such as:" is more than a heading."""
    return bool(re.search(r"\d|\b(?:has|have|there)\b", lead_in, re.IGNORECASE))


def _only_attributes(piece: str) -> bool:
    """ "The data" or "Based on the brief," belongs with what follows."""
    return bool(
        re.fullmatch(r"(?:\w+,? ){0,3}(?:data|brief|this|also|which|it|however|overall)\W*", piece, re.IGNORECASE)
    )


def questions_in(text: str) -> str:
    """The sentences of a text that ask something."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return "\n".join(sentence for sentence in sentences if sentence.rstrip(_CLOSERS).endswith("?"))
