"""Tell that a text is not English, so that "metros" is never read as a station."""

import unicodedata
from collections import Counter

from groundway.language.reading.parsing.lexicon import languages
from groundway.language.reading.parsing.sentences import is_english
from groundway.language.reading.tokens import tokens_of

OTHER_LANGUAGE = "another language"


def foreign_language(text: str) -> str | None:
    """The language's English name, by its commonest words or its script. Names, which have capitals, don't count."""
    tokens = [
        each
        for at, each in enumerate(tokens_of(text))
        if each.word.isalpha() and (not at or not text[each.start].isupper())
    ]
    words = [token.word for token in tokens]
    votes = Counter({name: sum(word in common for word in words) for name, common in languages().items()})
    language, count = votes.most_common(1)[0]
    english = sum(
        is_english(token.word) and word not in languages()[language] and len(word) > 1
        for token, word in zip(tokens, words, strict=True)
    )
    other_script = sum(not unicodedata.name(word[0], "").startswith("LATIN") for word in words)
    if other_script > english:
        return OTHER_LANGUAGE
    if count >= 2 and count > english:
        return language
    return OTHER_LANGUAGE if len(words) >= 4 and english < len(words) / 5 else None
