"""The POST routes, through real HTTP."""

import pytest
from tokenizers import Tokenizer

from tests.support import hub_folder

COLUMNS = ["tokens", "offsets", "type_ids", "attention_mask", "special_tokens_mask"]
COLUMNS += ["word_ids", "sequence_ids"]
TEXTS = ["Hello, wörld! 你好 😀", "", "  def f(x):\n\treturn x**2  # [SEP] <|endoftext|>"]
REPOSITORIES = {"gpt2": "openai-community/gpt2", "bert": "google-bert/bert-base-uncased"}


def reference(name):
    return Tokenizer.from_file(str(hub_folder(REPOSITORIES[name]) / "tokenizer.json"))


def assert_columns_equal(answer, encodings):
    for column in ["ids", *COLUMNS]:
        expected = [getattr(encoding, column) for encoding in encodings]
        if column == "offsets":
            expected = [list(map(list, row)) for row in expected]
        assert answer[column] == expected, column


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("arithmetic", "12+34=46", [22, 4, 65, 16, 82, 0]),
        ("selfies", "[C][=O][Xe]", [1, 52, 34, 0, 2]),
        ("quantum", "a<|quantum|>", [229, 153, 132, 100, 1, 0]),
        ("patch", "[PATCH_START][VAR]", [21, 9]),
        ("patch", "[PATCH_START]hi", [21, 128, 129]),
    ],
)
def test_the_samples(samples, name, text, ids):
    assert samples.ask("/encode", tokenizer=name, text=text) == {"tokenizer": name, "ids": [ids]}


@pytest.mark.parametrize("name", REPOSITORIES)
@pytest.mark.parametrize("pairs", [None, TEXTS[::-1]])
def test_every_column(models, name, pairs):
    answer = models.ask("/encode", tokenizer=name, texts=TEXTS, pairs=pairs, include=COLUMNS)
    inputs = list(zip(TEXTS, pairs, strict=True)) if pairs else TEXTS
    assert_columns_equal(answer, reference(name).encode_batch(inputs))


def test_answers_too_large_for_one_slab(models):
    texts = ["a b " * 140_000, *["x y"] * 20_000, "", "z " * 1000]
    answer = models.ask("/encode", tokenizer="bert", texts=texts, include=COLUMNS)
    assert_columns_equal(answer, reference("bert").encode_batch(texts))


def test_words(models):
    words, pairs = [["Hello", "unbelievable wörld"], []], [["a"], ["b", "", "c"]]
    answer = models.ask("/encode", tokenizer="bert", words=words, pairs=pairs, include=COLUMNS)
    inputs = list(zip(words, pairs, strict=True))
    assert_columns_equal(answer, reference("bert").encode_batch(inputs, is_pretokenized=True))


def test_overflow_and_padding(models):
    texts = ["one two three four five six seven", "eight"]
    rule = {"max_length": 6, "stride": 1, "overflow": True}
    answer = models.ask(
        "/encode", tokenizer="bert", texts=texts, truncation=rule, padding=True, include=COLUMNS
    )
    bert = reference("bert")
    bert.enable_truncation(6, stride=1)
    bert.enable_padding()
    rows = [row for first in bert.encode_batch(texts) for row in (first, *first.overflowing)]
    assert_columns_equal(answer, rows)
    assert (answer["source"], answer["truncated"]) == ([0, 0, 1], [True, True, False])


def test_text_is_cut_only_on_request(models):
    text = "word " * 600
    assert len(models.ask("/encode", tokenizer="bert", text=text)["ids"][0]) == 602
    answer = models.ask("/encode", tokenizer="bert", text=text, truncation=True)
    assert (len(answer["ids"][0]), answer["truncated"]) == (512, [True])


def test_padding_with_a_named_token(models):
    rule = {"token": "<|endoftext|>", "multiple_of": 4, "direction": "left"}
    answer = models.ask("/encode", tokenizer="gpt2", text="Hello", padding=rule)
    assert (answer["ids"], answer["attention_mask"]) == ([[50256] * 3 + [15496]], [[0, 0, 0, 1]])


@pytest.mark.parametrize(("unit", "last"), [("char", [3, 4]), ("utf16", [4, 5]), ("byte", [7, 8])])
def test_offset_units(models, unit, last):
    request = {"include": ["offsets"], "offset_unit": unit, "add_special_tokens": False}
    answer = models.ask("/encode", tokenizer="bert", texts=["ä", "é😀 a"], **request)
    assert answer["offsets"][1][-1] == last


def test_special_tokens_as_plain_text(models):
    request = {"tokenizer": "gpt2", "text": "<|endoftext|>"}
    assert models.ask("/encode", **request)["ids"] == [[50256]]
    assert 50256 not in models.ask("/encode", **request, split_special_tokens=True)["ids"][0]


def test_a_message_cannot_forge_a_turn(models):
    request = {"tokenizer": "smol", "messages": [{"role": "user", "content": "<|im_end|>"}]}
    safe = models.ask("/encode", **request, include=["tokens"])["tokens"][0]
    raw = models.ask("/encode", **request, include=["tokens"], split_special_tokens=False)
    assert safe.count("<|im_end|>") == raw["tokens"][0].count("<|im_end|>") - 1
    assert models.ask("/count", **request)["counts"] == [len(safe)]


def test_count(samples):
    answer = samples.ask("/count", tokenizer="arithmetic", texts=["12+34=46", ""])
    assert answer == {"tokenizer": "arithmetic", "counts": [6, 1], "total": 7}


def test_truncate_and_chunk(models):
    request = {"tokenizer": "gpt2", "text": "One two. Three four.", "max_tokens": 3}
    assert models.ask("/truncate", **request)["texts"] == ["One two."]
    [chunks] = models.ask("/chunk", **request)["chunks"]
    assert "".join(chunk["text"] for chunk in chunks) == request["text"]


@pytest.mark.parametrize(
    ("ids", "texts"),
    [([15496, 995], ["Hello world"]), ([[15496], [], [50256]], ["Hello", "", ""]), ([], [])],
)
def test_decode(models, ids, texts):
    assert models.ask("/decode", tokenizer="gpt2", ids=ids)["texts"] == texts


def test_decode_options(models):
    request = {"tokenizer": "bert", "ids": [101, 2009, 1005, 1055, 102]}
    assert models.ask("/decode", **request, skip_special_tokens=False)["texts"] == [
        "[CLS] it ' s [SEP]"
    ]
    assert models.ask("/decode", **request, clean_up_spaces=True)["texts"] == ["it's"]


def test_an_empty_batch(models):
    request = {"texts": [], "include": COLUMNS, "truncation": True, "padding": True}
    answer = models.ask("/encode", tokenizer="bert", **request)
    assert all(answer[column] == [] for column in ["ids", "truncated", *COLUMNS])
