"""Every code point through every stage that reads a Unicode table."""

import random
from base64 import b64decode

import pytest
from pydantic import TypeAdapter
from tokenizers import normalizers, pre_tokenizers

from app.engine import unicode
from app.engine.batch import batch_of, run
from app.engine.normalizers import normalizer_stages
from app.engine.pre_tokenizers import pre_tokenizer_stages
from app.spec.normalizers import Normalizer
from app.spec.pre_tokenizers import PreTokenizer
from scripts.probe_unicode import EVERY_CHAR, pieces
from tests.conformance.pipelines import charsmap

NORMAL_FORMS = [normalizers.NFC(), normalizers.NFD(), normalizers.NFKC(), normalizers.NFKD()]


def kind(component):
    return type(component).__name__


def assert_normalizes_alike(reference, text):
    spec = TypeAdapter(Normalizer).validate_json(reference.__getstate__())
    (ours,) = run(normalizer_stages(spec), batch_of([text])).strings()
    assert_same(ours, reference.normalize_str(text))


def assert_same(ours, theirs):
    """In slices, since pytest would take minutes to describe the whole."""
    for at in range(0, max(len(ours), len(theirs)), 100):
        assert ours[at : at + 100] == theirs[at : at + 100]


@pytest.mark.parametrize(
    "reference",
    [
        *NORMAL_FORMS,
        normalizers.Lowercase(),
        normalizers.StripAccents(),
        normalizers.Nmt(),
        normalizers.ByteLevel(),
        normalizers.BertNormalizer(lowercase=False),
        normalizers.BertNormalizer(clean_text=False, handle_chinese_chars=False),
    ],
    ids=kind,
)
def test_normalizers(reference):
    assert_normalizes_alike(reference, EVERY_CHAR)


@pytest.mark.parametrize("reference", NORMAL_FORMS, ids=kind)
def test_normal_forms_on_characters_that_combine(reference):
    rng = random.Random(0)
    whole = [chr(point) for point in unicode.mapping("nfkd")]
    marks = [chr(point) for point in unicode.combining_classes()]
    seconds = [chr(second) for _, second in unicode.compositions()]
    clusters = [
        rng.choice([char, normalizers.NFD().normalize_str(char)])
        + "".join(rng.choices(rng.choice([whole, marks, seconds, seconds[:900]]), k=count))
        for char in whole
        for count in range(4)
    ]
    assert_normalizes_alike(reference, "".join(clusters))


@pytest.mark.parametrize(
    "reference",
    [
        pre_tokenizers.Whitespace(),
        pre_tokenizers.WhitespaceSplit(),
        pre_tokenizers.Punctuation(),
        pre_tokenizers.BertPreTokenizer(),
        pre_tokenizers.Digits(),
        pre_tokenizers.UnicodeScripts(),
        pre_tokenizers.ByteLevel(),
    ],
    ids=kind,
)
def test_pre_tokenizers(reference):
    spec = TypeAdapter(PreTokenizer).validate_json(reference.__getstate__())
    ours = run(pre_tokenizer_stages(spec), batch_of([EVERY_CHAR])).strings()
    assert_same(ours, pieces(reference, EVERY_CHAR))


def test_graphemes_in_precompiled():
    """A short grapheme that starts with a key is replaced whole, which shows where it starts."""
    rng = random.Random(0)
    classes = [members.points() for members in unicode.grapheme_classes().values()]
    keys = ["a", *(chr(members[0] or 1) for members in classes)]
    classes += [[ord(char)] for char in keys + 8 * ["\u0301"]]
    runs = "".join(chr(rng.choice(members)) for members in rng.choices(classes, k=300_000))
    reference = normalizers.Precompiled(b64decode(charsmap(dict.fromkeys(keys, "x"))))
    assert_normalizes_alike(reference, "a".join(EVERY_CHAR) + runs)
