"""Limits, overload and the API key."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPResponse

import orjson
import pytest

from tests.servers import SUM, eventually, serving

MIB = 1 << 20
KEY = {"authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def guarded():
    limits = {"max_body_bytes": 2 * MIB, "max_inputs": 3, "max_response_values": 2_000_000}
    limits |= {"max_bytes_in_flight": 2 * MIB, "upload_timeout": 2}
    with serving(api_key="sesame", **limits) as server:
        server.client.headers.update(KEY)
        yield server


def start_upload(server, size, sent=b"", path="/encode"):
    connection = server.connect()
    head = f"POST {path} HTTP/1.1\r\nAuthorization: Bearer sesame\r\nContent-Length: {size}\r\n\r\n"
    connection.sendall(head.encode() + sent)
    return connection


def status_from(connection):
    with closing(connection), HTTPResponse(connection) as response:
        response.begin()
        return response.status


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer sesam", "Basic sesame"])
def test_a_wrong_key(guarded, authorization):
    headers = {"authorization": authorization}
    assert guarded.client.post("/encode", json=SUM, headers=headers).status_code == 401
    for path in ["/tokenizers", "/metrics", "/static/%2e%2e/tokenizers"]:
        assert guarded.client.get(path, headers=headers).status_code in (401, 404)
    for path in ["/health", "/ready", "/docs", "/openapi.json"]:
        assert guarded.client.get(path, headers=headers).status_code == 200


def test_a_declared_size_is_refused_before_the_body(guarded):
    assert status_from(start_upload(guarded, 2 * MIB + 1)) == 413


def test_a_chunked_body_is_counted(guarded):
    response = guarded.client.post("/encode", content=(b" " * MIB for _ in range(3)))
    assert response.status_code == 413


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/encode", {"texts": [""] * 4}),
        ("/count", {"words": [[]] * 4}),
        ("/decode", {"ids": [[]] * 4}),
        ("/chunk", {"texts": [""] * 4, "max_tokens": 5}),
        ("/truncate", {"texts": [""] * 4, "max_tokens": 5}),
        ("/encode", {"text": "1", "padding": {"length": 2**31 - 1, "token": "1"}}),
        (
            "/encode",
            {
                "text": "1+" * 10_000,
                "truncation": {"max_length": 1000, "stride": 998, "overflow": True},
            },
        ),
    ],
)
def test_too_many_inputs_or_values(guarded, path, body):
    response = guarded.post(path, tokenizer="arithmetic", **body)
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_a_small_request_with_a_large_answer(guarded):
    answer = guarded.ask("/encode", **SUM, padding={"length": 900_000, "token": "1"})
    assert (len(answer["ids"][0]), sum(answer["attention_mask"][0])) == (900_000, 6)


def test_stalled_uploads_are_dropped(guarded):
    small, large = start_upload(guarded, 100, b"{"), start_upload(guarded, MIB, b"{")
    with guarded.connect() as amid_headers:
        amid_headers.sendall(b"POST /encode HTTP/1.1\r\nContent-")
        assert (status_from(small), status_from(large), amid_headers.recv(1)) == (408, 408, b"")


def test_overload_refuses_large_requests_only(guarded):
    large = {"tokenizer": "arithmetic", "text": "1+" * (MIB // 2)}

    def is_crowded_out():
        """If the server reads the two bodies in the other order, it refuses the upload instead."""
        with start_upload(guarded, 2 * MIB, b" " * (2 * MIB - 1)):
            assert guarded.post("/encode", **SUM).status_code == 200
            refusal = guarded.post("/count", **large)
            assert guarded.post("/encode", **SUM).status_code == 200
            return refusal.status_code == 503 and refusal.headers["retry-after"]

    eventually(is_crowded_out)
    eventually(lambda: guarded.post("/count", **large).is_success)


def test_results_do_not_depend_on_concurrency(models):
    texts = [" ".join(f"w{at * seed:x}" for at in range(90_000)) for seed in range(1, 7)]
    bodies = [orjson.dumps({"tokenizer": "gpt2", "text": text}) for text in texts]

    def encode(body):
        return models.client.post("/encode", content=body).raise_for_status().content

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(encode, bodies))
    assert together == list(map(encode, bodies))
