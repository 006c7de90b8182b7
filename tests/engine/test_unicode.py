"""The tables' interface. tests/conformance sends every code point through the stages."""

import random
import unicodedata

import pytest
from tokenizers import Regex, normalizers

from app.engine import unicode
from app.engine.unicode import CharSet
from scripts import probe_unicode
from scripts.probe_unicode import EVERY_CHAR


@pytest.mark.parametrize("seed", range(10))
def test_charsets_behave_as_sets(seed):
    rng = random.Random(seed)
    universe = [*range(20), *range(0x110000 - 20, 0x110000)]
    left, right = (set(rng.sample(universe, rng.randrange(40))) for _ in range(2))
    first, second = CharSet.of(left), CharSet.of(right)

    assert first | second == CharSet.of(left | right)
    assert first & second == CharSet.of(left & right)
    assert (first - second).points() == sorted(left - right)
    assert {point for point in universe if point not in ~first} == left
    assert first.mask().nonzero()[0].tolist() == sorted(left)


def test_equal_charsets_are_one_key():
    assert (
        len({CharSet.of("cab"), CharSet.between(97, 99), CharSet.of("ac") | CharSet.of("b")}) == 1
    )
    assert not CharSet.between(2, 1)


@pytest.mark.parametrize("name", ["L", "N", "Word", "Han", "In_Basic_Latin", "Emoji", "Punct"])
def test_properties_are_onigurumas(name):
    members = "".join(map(chr, unicode.regex_property(name).points()))
    remove_others = normalizers.Replace(Regex(rf"[^\p{{{name}}}]+"), "")
    assert members == remove_others.normalize_str(EVERY_CHAR)


def test_a_property_is_known_exactly_when_oniguruma_knows_it():
    spellings = ["Uppercase Letter", "old-italic", "X_Digit", "IsHan", "L&", "", "\u212aana"]
    for name in probe_unicode.property_names() + spellings:
        try:
            Regex(rf"\p{{{name}}}")
        except Exception:
            assert unicode.regex_property(name) is None, name
        else:
            assert unicode.regex_property(name) is not None, name


def test_characters_match_ignoring_case_exactly_when_they_fold_alike():
    folds = unicode.case_folds()
    cased = unicode.regex_property("Changes_When_Casemapped").points()
    alike = {}
    for point in cased:
        alike.setdefault(folds.get(point, chr(point)), []).append(point)
    text = " ".join(map(chr, cased))
    for points in alike.values():
        left = normalizers.Replace(Regex(f"(?i){chr(points[0])}"), "").normalize_str(text)
        assert set(text) - set(left) == set(map(chr, points))


def test_combining_classes_sort_marks_as_the_reference_does():
    classes = unicode.combining_classes()
    for marks in ("".join(map(chr, classes)), "".join(map(chr, reversed(classes)))):
        expected = normalizers.NFD().normalize_str(marks)
        assert "".join(sorted(marks, key=lambda mark: classes[ord(mark)])) == expected


def test_hangul_composes_and_decomposes():
    pairs = unicode.compositions()
    for syllable in range(0xAC00, 0xD7A4):
        lead, vowel, *tail = map(ord, unicodedata.normalize("NFD", chr(syllable)))
        assert [*map(ord, unicode.mapping("nfd")[syllable])] == [lead, vowel, *tail]
        assert syllable == (pairs[pairs[lead, vowel], tail[0]] if tail else pairs[lead, vowel])


def test_the_tables_are_the_references_and_not_this_pythons():
    assert 0x32FF not in unicode.mapping("nfkd")  # newer than Unicode 9
    assert unicode.mapping("lowercase")[0xA7CE] == "\ua7cf"  # new in Unicode 17
    assert 0x2B820 not in unicode.chars("bert_chinese")
    assert ord("カ") in unicode.scripts()["Han"]
    assert ord(" ") in unicode.scripts()["Any"]
    assert 0x1F1AE in unicode.grapheme_classes()["Extended_Pictographic"]  # until Unicode 18
