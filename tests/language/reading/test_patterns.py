import random
import tomllib
from dataclasses import replace
from importlib.resources import files

import pytest

from groundway.language.reading.parsing import sentences
from groundway.language.reading.parsing.table import PatternError, load_table, table

from helpers.claims import totals

SOURCE = totals(location={"city": "Paris"})
EXAMPLES = [
    (name, example)
    for name, entry in table().entries.items()
    for example in ([entry.example] if isinstance(entry.example, str) else entry.example)
]


def parsed(text):
    found = sentences.read_sentences(text, SOURCE, from_user=True)
    return [(sentence.parts, sentence.overlays) for sentence in found]


@pytest.mark.parametrize(("name", "example"), EXAMPLES)
def test_each_example_needs_its_pattern(name, example, monkeypatch):
    with_it, whole = parsed(example), table()
    others = {start: [w for w in each if w.pattern != name] for start, each in whole.starting_with.items()}
    monkeypatch.setattr(sentences, "table", lambda: replace(whole, starting_with=others))
    assert parsed(example) != with_it


def test_the_order_of_the_table_does_not_matter(monkeypatch):
    texts = [example for _, example in EXAMPLES[::3]]
    in_order = list(map(parsed, texts))
    folder = files("groundway.language.reading") / "patterns"
    documents = [tomllib.loads(file.read_text("utf-8")) for file in folder.iterdir() if file.name.endswith(".toml")]
    entries = [{role: {name: entry}} for each in documents for role in each for name, entry in each[role].items()]
    random.Random(0).shuffle(entries)
    shuffled = load_table(entries)
    monkeypatch.setattr(sentences, "table", lambda: shuffled)
    assert list(map(parsed, texts)) == in_order


@pytest.mark.parametrize(
    ("role", "entry", "cause"),
    [
        ("nearby", {"words": "close"}, "no role nearby"),
        ("near", {"words": "close to <anything>"}, "<anything> names no role"),
        ("near", {"words": "within <length:span>"}, "<length:span> names no role, or no slot"),
        ("near", {"words": "{close|by"}, "names no role"),
        ("near", {"words": "close?"}, "may match no word"),
        ("near", {"words": "close", "means": {"near": "far"}}, "means.near"),
        ("near", {"words": "close", "means": {"nearness": True}}, "means.nearness"),
        ("kind", {"words": "apothecary", "means": {"kinds": ["farmacy"]}}, "no kind farmacy"),
    ],
)
def test_a_mistake_fails_when_the_table_loads(role, entry, cause):
    with pytest.raises(PatternError, match=f"{role}.mine: .*{cause}"):
        load_table([{role: {"mine": entry | {"example": "It is close."}}}])


def test_an_entry_needs_an_example():
    with pytest.raises(PatternError, match="example"):
        load_table([{"near": {"mine": {"words": "close"}}}])
