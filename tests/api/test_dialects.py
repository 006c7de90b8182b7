"""The vLLM and TEI dialects, against the reference and a real client."""

import pytest
from tei_client import HttpClient
from transformers import PreTrainedTokenizerFast

from tests.registry.folders import write
from tests.servers import serving
from tests.tasks.conversations import CALL, TOOLS, parts, said
from tests.tasks.models import reference

TEXT = "The cafe\u0301 counts 形態 🦩<|turn|>"
TEMPLATE = (
    "{{ tools | tojson if tools }}{{ mood }}{{ reasoning_effort }}{% for m in messages %}"
    "<|turn|>{{ m.content + '.' }}{{ m.tool_calls[0].function.arguments.city if m.tool_calls }}"
    "{% endfor %}{{ '<|turn|>' if add_generation_prompt }}"
)
CONFIG = {"chat_template": TEMPLATE, "eos_token": "</s>", "model_max_length": 512}
BPE = reference("byte_bpe")
STRAY_IDS = {
    "model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"},
    "post_processor": {"type": "BertProcessing", "cls": ["<s>", 8], "sep": ["</s>", 9]},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    files = {
        "byte_bpe/tokenizer.json": BPE.to_str(),
        "byte_bpe/tokenizer_config.json": CONFIG,
        "wordpiece.json": reference("wordpiece").to_str(),
        "stray_ids.json": STRAY_IDS,
    }
    registry = write(tmp_path_factory.mktemp("registry"), files)
    with serving(registry, default="byte_bpe", max_inputs=8) as running:
        yield running


@pytest.mark.parametrize(
    ("base", "fields", "kind"),
    [
        ("", {}, "byte_bpe"),
        ("", {"model": "wordpiece", "unheard_of": 1}, "wordpiece"),
        ("/vllm/wordpiece", {"model": "what the client calls it"}, "wordpiece"),
    ],
)
def test_vllm_tokenizes_and_detokenizes(server, base, fields, kind):
    ids = reference(kind).encode(TEXT).ids
    assert server.ask(f"{base}/tokenize", prompt=TEXT, **fields) == {
        "count": len(ids),
        "max_model_len": 512 if kind == "byte_bpe" else None,
        "tokens": ids,
        "token_strs": None,
    }
    text = reference(kind).decode(ids, skip_special_tokens=False)
    assert server.ask(f"{base}/detokenize", tokens=ids, **fields) == {"prompt": text}
    assert server.ask(f"{base}/detokenize", tokens=[], **fields) == {"prompt": ""}


def test_vllm_spells_tokens_as_the_vocabulary_does(server):
    answer = server.ask("/tokenize", prompt=TEXT, add_special_tokens=False, return_token_strs=True)
    assert answer["token_strs"] == BPE.encode(TEXT, add_special_tokens=False).tokens


def test_vllm_reads_a_chat_in_its_own_way(server):
    call = CALL | {"function": {"name": "forecast", "arguments": '{"city": "Zürich"}'}}
    sent = [said("user", parts("a", TEXT)), said("assistant", None, tool_calls=[call])]
    read = [said("user", f"a\n{TEXT}"), said("assistant", "", tool_calls=[CALL])]
    ids = PreTrainedTokenizerFast(tokenizer_object=BPE, **CONFIG).apply_chat_template(
        read, TOOLS, add_generation_prompt=True, return_dict=False, mood="a", reasoning_effort="low"
    )
    chat = {"messages": sent, "tools": TOOLS, "reasoning_effort": "low"}
    chat["chat_template_kwargs"] = {"mood": "a"}
    assert server.ask("/tokenize", **chat)["tokens"] == ids
    assert server.ask("/tokenize", **chat, add_special_tokens=True)["tokens"] == [1, *ids, 2]


def test_vllm_describes_the_tokenizer(server):
    info = server.client.get("/tokenizer_info").json()
    assert (CONFIG | {"bos_token": None}).items() <= info.items()
    assert server.client.get("/vllm/byte_bpe/tokenizer_info").json() == info
    assert server.client.get("/tokenizer_info?model=wordpiece").json()["chat_template"] is None


HELLO = [said("user", "hi")]


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/tokenize", {}, 400, "exactly one"),
        ("/tokenize", {"prompt": ["a"]}, 400, "prompt"),
        ("/tokenize", {"messages": []}, 400, "at least one"),
        ("/tokenize", {"messages": HELLO, "chat_template": "{{ 1 }}"}, 400, "cannot bring"),
        ("/tokenize", {"messages": HELLO, "continue_final_message": True}, 400, "generation"),
        ("/tokenize", {"prompt": "a", "model": "../byte_bpe"}, 404, "byte_bpe"),
        ("/tokenize", {"prompt": "a", "model": "hf:org/model"}, 404, "hf:org/model"),
        ("/vllm/nothing/detokenize", {"tokens": [1]}, 404, "nothing"),
        ("/detokenize", {"tokens": [10**6]}, 400, "vocabulary"),
        ("/detokenize", {"tokens": [[1], [2]]}, 400, "flat"),
    ],
)
def test_vllm_refuses_in_its_own_words(server, path, body, status, words):
    response = server.post(path, **body)
    error = response.json()["error"]
    assert response.status_code == error["code"] == status
    assert error["type"] == {400: "BadRequestError", 404: "NotFoundError"}[status]
    assert words in error["message"]


def test_a_special_token_may_be_outside_the_vocabulary(server):
    answer = server.ask("/vllm/stray_ids/tokenize", prompt="a", return_token_strs=True)
    assert (answer["tokens"], answer["token_strs"]) == ([8, 0, 9], [None, "a", None])
    [tokens] = server.ask("/tei/stray_ids/tokenize", inputs="a")
    assert [token["text"] for token in tokens] == ["<s>", "a", "</s>"]


def test_our_own_routes_keep_our_errors(server):
    assert server.client.get("/tokenizers/nothing").json()["error"]["code"] == "unknown_tokenizer"


@pytest.mark.parametrize("kind", ["byte_bpe", "wordpiece"])
def test_tei_client_works_unmodified(server, kind):
    client = HttpClient(f"{server.url}/tei/{kind}", trust_env=False)
    assert client.health()
    assert client.info().server_model_id == kind
    assert client.prompt_names() == []

    texts = [TEXT, "a text"]
    for text, result in zip(texts, client.tokenize(texts), strict=True):
        expected = reference(kind).encode(text)
        first, *own, last = result.tokens
        assert result.get_ids() == expected.ids
        assert (first.text, first.special, first.start, last.stop) == ("<s>", True, None, None)
        assert [(token.text, token.start, token.stop, token.special) for token in own] == [
            (text[start:end], len(text[:start].encode()), len(text[:end].encode()), False)
            for start, end in expected.offsets[1:-1]
        ]

    ids = expected.ids
    assert client.tokenize(text, add_special_tokens=False)[0].get_ids() == ids[1:-1]
    assert client.decode(ids) == [reference(kind).decode(ids)]
    assert client.decode([ids, ids], False) == [reference(kind).decode(ids, False)] * 2


def test_tei_nests_the_answer_for_one_string(server):
    [tokens] = server.ask("/tei/wordpiece/tokenize", inputs="A", add_special_tokens=False)
    id = reference("wordpiece").token_to_id("a")
    assert tokens == [{"id": id, "text": "A", "special": False, "start": 0, "stop": 1}]


@pytest.mark.parametrize(
    ("path", "body", "status", "kind"),
    [
        ("byte_bpe/tokenize", {"inputs": ""}, 400, "empty"),
        ("byte_bpe/tokenize", {"inputs": []}, 400, "empty"),
        ("byte_bpe/tokenize", {"inputs": ["a"] * 9}, 422, "validation"),
        ("byte_bpe/tokenize", {"inputs": 7}, 422, "validation"),
        ("byte_bpe/tokenize", {"inputs": "a", "prompt_name": "query"}, 422, "validation"),
        ("byte_bpe/decode", {"ids": []}, 400, "empty"),
        ("byte_bpe/decode", {"ids": [[1], []]}, 400, "empty"),
        ("nothing/decode", {"ids": [1]}, 404, "validation"),
    ],
)
def test_tei_refuses_in_its_own_words(server, path, body, status, kind):
    response = server.post(f"/tei/{path}", **body)
    assert (response.status_code, response.json()["error_type"]) == (status, kind)
    assert isinstance(response.json()["error"], str)
