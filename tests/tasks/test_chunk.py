import random
import re
from itertools import pairwise

import pytest

from app.errors import RequestError, TooLargeError
from app.tasks.chunk import chunk
from tests.tasks.cuts import assert_whole_units, every_kind, samples
from tests.tasks.models import count, ours, prose


@every_kind
@pytest.mark.parametrize(("budget", "overlap"), [(4, 0), (5, 4), (9, 3), (30, 0), (30, 20)])
def test_chunks_keep_every_promise(kind, budget, overlap):
    texts = samples(budget + overlap)
    rows = chunk(ours(kind), texts, max_tokens=budget + 2, overlap=overlap)
    for text, chunks in zip(texts, rows, strict=True):
        covered = 0
        for each in chunks:
            assert each["text"] == text[each["start"] : each["end"]]
            assert each["count"] == count(kind, each["text"]) <= budget + 2
            assert each["start"] <= covered < each["end"]
            assert count(kind, text[each["start"] : covered], False) <= overlap
            assert overlap or each["start"] == covered
            covered = each["end"]
        assert covered == len(text)
        assert all(a["start"] < b["start"] for a, b in pairwise(chunks))
        cuts = [each[edge] for each in chunks for edge in ("start", "end")]
        assert_whole_units(kind, text, cuts, budget)


@every_kind
def test_a_cut_takes_the_best_boundary_in_the_later_half(kind):
    text = prose(random.Random(1), 40)
    [chunks] = chunk(ours(kind), [text], max_tokens=60, add_special_tokens=False)
    for each in chunks[:-1]:
        assert each["count"] >= 28
        rest = text[each["start"] :][:1000]
        for pattern in (r"\n\n", r"\n|\.(?=\s)", r"\n|\S(?=\s)"):
            ends = [match.end() for match in re.finditer(pattern, rest)]
            if any(32 <= count(kind, rest[:end], False) <= 58 for end in ends):
                assert len(each["text"]) in ends
                break


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("in a text\n\nof a\nin a. in a text of the model", "in a text\n\n"),
        ("in a text of a\nin a. in a text of the model", "in a text of a\n"),
        ('in a text of a." in a text of the model in a', 'in a text of a."'),
        ("形態素解析。形態素解析形態素解析形態素解析", "形態素解析。"),
        ("a\n\nin a text of a in a text unbelievable", "a\n\nin a text of a in a text"),
    ],
)
def test_boundaries_are_preferred_in_order(text, first):
    budget = count("wordpiece", first, False)
    budget = budget if first.startswith("a") else 2 * budget - 1
    [chunks] = chunk(ours("wordpiece"), [text], max_tokens=budget + 2)
    assert chunks[0]["text"].rstrip(" ") == first


@every_kind
def test_neighbours_overlap_by_whole_words(kind):
    text = prose(random.Random(2), 10)
    [chunks] = chunk(ours(kind), [text], max_tokens=80, overlap=25)
    for before, after in pairwise(chunks):
        assert 10 <= count(kind, text[after["start"] : before["end"]], False) <= 25
        assert not text[after["start"] - 1 : after["start"] + 1].isalpha()


@pytest.mark.parametrize(
    ("unit", "codec", "width"), [("byte", "utf-8", 1), ("utf16", "utf-16-le", 2)]
)
def test_offsets_come_in_other_units(unit, codec, width):
    texts = samples(3)
    rows = chunk(ours("byte_bpe"), texts, max_tokens=12, overlap=2, offset_unit=unit)
    for text, chunks in zip(texts, rows, strict=True):
        for each in chunks:
            piece = text.encode(codec)[each["start"] * width : each["end"] * width]
            assert piece.decode(codec) == each["text"]


def test_output_over_the_limit_is_refused():
    text = prose(random.Random(4), 50)
    with pytest.raises(TooLargeError, match="Lower overlap"):
        chunk(ours("byte_bpe"), [text], max_tokens=202, overlap=199, max_output=100_000)
    with pytest.raises(TooLargeError):
        chunk(ours("byte_bpe"), [text], max_tokens=202, max_output=len(text))


def test_overlap_must_leave_room():
    with pytest.raises(RequestError, match="less than the 8 tokens") as raised:
        chunk(ours("byte_bpe"), ["a"], max_tokens=10, overlap=8)
    assert raised.value.param == "overlap"
