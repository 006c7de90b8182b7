"""Each way in which a request can be wrong."""

import pytest

from tests.servers import SUM


@pytest.mark.parametrize("path", ["/encode", "/decode"])
@pytest.mark.parametrize(
    "body", [b"", b"{", b'{"text": "\\ud800"}', b'{"text": "\xff"}', b"[" * 100_000, b"\xef\xbb"]
)
def test_a_body_that_is_not_json(samples, path, body):
    response = samples.client.post(path, content=body)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid_json")


def test_an_unknown_tokenizer_suggests_a_name(samples):
    response = samples.post("/encode", tokenizer="aritmetic", text="1")
    error = response.json()["error"]
    assert response.status_code == 404
    assert (error["code"], error["param"]) == ("unknown_tokenizer", "tokenizer")
    assert "arithmetic" in error["message"]


@pytest.mark.parametrize(
    ("change", "param"),
    [
        ({"tokenizer": None}, "tokenizer"),
        ({"txt": "1"}, "txt"),
        ({"text": 12}, "text"),
        ({"text": None}, None),
        ({"texts": ["1"]}, None),
        ({"pairs": ["1", "2"]}, "pairs"),
        ({"pairs": [["1"]]}, "pairs"),
        ({"tools": [{}]}, None),
        ({"include": ["colour"]}, "include.0"),
        ({"add_special_tokens": "no"}, "add_special_tokens"),
        ({"truncation": True}, "truncation"),
        ({"truncation": {"max_length": -1}}, "truncation.max_length"),
        ({"truncation": {"max_length": 3, "stride": 2}}, "truncation.stride"),
        ({"truncation": {"max_length": 3, "strategy": "only_second"}}, "truncation.strategy"),
        ({"padding": {"token": "nothing"}}, "padding.token"),
        ({"padding": {"multiple_of": 0}}, "padding.multiple_of"),
    ],
)
def test_a_wrong_field(samples, change, param):
    response = samples.post("/encode", **SUM | change)
    assert (response.status_code, response.json()["error"]["param"]) == (422, param)


@pytest.mark.parametrize(
    "ids",
    [
        [-1],
        [10**6],
        [2**63],
        [2**70],
        [1.0],
        [True],
        ["1"],
        [None],
        [[[1]]],
        [[1], 2],
        [1, [2]],
        [[[1]], 2],
        [[1, [2]]],
        [{}],
        1,
        "1",
        None,
    ],
)
def test_wrong_ids(samples, ids):
    response = samples.post("/decode", tokenizer="arithmetic", ids=ids)
    assert response.status_code == 422
    assert response.json()["error"]["param"].startswith("ids")


@pytest.mark.parametrize(
    ("path", "status", "code"),
    [
        ("/nowhere", 404, "not_found"),
        ("/encode", 405, "method_not_allowed"),
        ("/tokenizers/nothing", 404, "unknown_tokenizer"),
        ("/tokenizers/patch/vocab?limit=-1", 422, "invalid_request"),
    ],
)
def test_get_routes_use_the_same_shape(samples, path, status, code):
    response = samples.client.get(path)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
