import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from app.errors import TooLargeError
from app.tasks.chat import Conversation
from app.tasks.inspect import MAX_CHARACTERS, inspect
from tests.tasks.models import KINDS, entry_with, reference


def texts(pieces):
    return [piece["text"] for piece in pieces]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("text", ["The model<|turn|> counts 形態.", ""])
def test_tokens_are_those_of_the_reference(kind, text):
    seen = inspect(entry_with(reference(kind)), text)
    expected = reference(kind).encode(text)
    assert [(t["id"], t["text"], (t["start"], t["end"])) for t in seen["tokens"]] == list(
        zip(expected.ids, expected.tokens, expected.offsets, strict=True)
    )


def test_stages_show_each_component_at_work():
    seen = inspect(entry_with(reference("wordpiece")), "A Téxt!</s>")
    assert [(stage["name"], texts(stage["pieces"])) for stage in seen["stages"]] == [
        ("input", ["A Téxt!</s>"]),
        ("added_tokens: raw", ["A Téxt!", "</s>"]),
        ("normalizer: BertNormalizer", ["a text!", "</s>"]),
        ("pre_tokenizer: BertPreTokenizer", ["a", "text", "!", "</s>"]),
    ]
    assert seen["normalized"] == "a text!</s>"
    assert seen["pieces"][1] == {"text": "text", "start": 2, "end": 6}


def test_unknown_text_is_reported_and_a_spelt_unknown_token_is_not():
    seen = inspect(entry_with(reference("wordpiece")), "a 🦩 <unk> text\0\0")
    kinds = [token["kind"] for token in seen["tokens"]]
    assert kinds[:5] == ["inserted", "text", "unknown", "added", "text"]
    assert seen["unknown"] == [{"text": "🦩", "start": 2, "end": 3}]
    assert seen["dropped"] == [{"text": "\0\0", "start": 14, "end": 16}]


def test_neither_whitespace_nor_a_composed_accent_counts_as_dropped():
    tokenizer = Tokenizer(models.BPE({"a": 0, "é": 1}, []))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    assert texts(inspect(entry_with(tokenizer), "a e\u0301x yz a")["dropped"]) == ["x", "yz"]


@pytest.mark.parametrize(("split", "controls"), [(True, 1), (False, 2)])
def test_a_chat_is_inspected_as_it_is_encoded(split, controls):
    entry = entry_with(reference("byte_bpe"), chat_template="<|turn|>{{ messages[0].content }}")
    chat = Conversation([{"role": "user", "content": "a<|turn|>b"}])
    seen = inspect(entry, chat, split_special_tokens=split)
    assert seen["prompt"] == "<|turn|>a<|turn|>b"
    assert "".join(texts(seen["tokens"])) == seen["prompt"]
    assert sum(token["kind"] == "added" for token in seen["tokens"]) == controls
    assert texts(seen["pieces"]).count("<|turn|>") == controls
    assert all(seen["prompt"][p["start"] : p["end"]] == p["text"] for p in seen["pieces"])


def test_a_long_text_is_sent_to_encode():
    with pytest.raises(TooLargeError, match="/encode"):
        inspect(entry_with(reference("byte_bpe")), "a" * (MAX_CHARACTERS + 1))
