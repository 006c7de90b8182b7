import json

import numpy as np
import pytest

from app.engine.batch import TOKEN, batch_of
from app.engine.byte_level import WORD_PATTERN
from app.engine.patterns import Automaton, literal_pattern, regex_pattern
from app.engine.patterns.segments import KIND_BITS
from app.errors import RequestError
from tests.engine.patterns.compare import assert_agrees, awkward_texts, ours, segments, theirs
from tests.support import SHARED, needs_shared


@needs_shared
def test_every_published_pattern_has_an_exact_automaton():
    corpus = (SHARED / "corpus/multilingual.txt").read_text(encoding="utf-8")
    texts = [corpus[at : at + 200] for at in range(0, len(corpus), len(corpus) // 50)]
    texts += [*awkward_texts(150, longest=40), " " * 1500, " " * 700 + "a"]
    for entry in json.loads((SHARED / "patterns.json").read_text(encoding="utf-8")):
        pattern = regex_pattern(entry["regex"])
        assert isinstance(pattern, Automaton), entry
        assert_agrees(pattern, entry["regex"], texts)


@pytest.mark.parametrize("source", [WORD_PATTERN, r"\d{1,3}", r"(?=(\d{3})+\z)", "(?m:.){1,7}", ""])
def test_a_text_of_any_length_survives_the_seams(source):
    for length in range(150):
        for text in ("1" * length, ("é中😀 a" * length)[:length]):
            assert_agrees(regex_pattern(source), source, [text])


def test_every_character_finds_its_class():
    text = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
    source = r"\p{Lu}+|\p{L}+|\p{N}+|\s+|\p{M}+|\W"
    assert_agrees(regex_pattern(source + "+"), source + "+", [text])


@pytest.mark.parametrize(
    ("source", "char", "count"),
    [(r"<.*?>|\S", "<", 1_000_000), (r"\s+$x|\s", " ", 1_000_000), ("(a+)+b", "a", 1)],
)
def test_runs_that_make_backtracking_quadratic_or_worse(source, char, count):
    cuts, firsts = regex_pattern(source).find(batch_of([char * 1_000_000]))
    ends = cuts[: firsts[1]] >> KIND_BITS
    assert np.array_equal(ends, np.arange(1, count + 1) * 1_000_000 // count)


@pytest.mark.parametrize("source", ["a*", "a*|(?<=xy)"])
def test_added_tokens_and_empty_pieces_are_one_gap(source):
    batch = batch_of(["aa", "", "aa", "ba"])
    batch.pieces[2, TOKEN] = 7
    assert list(segments(regex_pattern(source), batch)) == [
        [("aa", True)],
        [("", False)],
        [("aa", False)],
        [("", True), ("b", False), ("a", True)],
    ]
    assert regex_pattern(source).find(batch_of([])).firsts[0] == 0


@pytest.mark.parametrize("text", ["", "a", "ab", "ss", "[", ".", "中", "a" * 12_000], ids=len)
def test_literals(text):
    texts = [*awkward_texts(200), "a" * 24_010]
    assert ours(literal_pattern(text), texts) == theirs(text, texts)


def test_backtracking_is_cut_short():
    pattern = regex_pattern(r"(a|aa)+\1[^a]")
    with pytest.raises(RequestError, match="takes too long") as raised:
        pattern.find(batch_of(["a" * 200]))
    assert raised.value.code == "pattern_timeout"
