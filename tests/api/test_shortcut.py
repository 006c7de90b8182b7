"""However a request arrives, on the shortcut or past it, the answer is the same."""

import asyncio
import re
import time
import weakref
from unittest.mock import Mock

import orjson
import pytest
from uvicorn import Config
from uvicorn.server import ServerState

from app.api.shortcut import ShortcutProtocol
from app.spec.reading import collector_paused
from tests.servers import serving

BODY = b'{"tokenizer": "arithmetic", "text": "12+34=46"}'
ANSWER = b'{"tokenizer":"arithmetic","ids":[[22,4,65,16,82,0]]}'
CLOSE = b"Connection: close\r\n"


def request(body=BODY, headers=b"", start=b"POST /encode HTTP/1.1"):
    return b"%b\r\n%bContent-Length: %d\r\n\r\n%b" % (start, headers, len(body), body)


def converse(server, *writes, pause=0.0):
    with server.connect() as connection:
        for data in writes:
            connection.sendall(data)
            time.sleep(pause)
        return connection.makefile("rb").read()


@pytest.mark.parametrize(
    "first",
    [
        request(),
        request(headers=b"Expect: 100-continue\r\n"),
        request(headers=b"Content-Type: text/plain\r\n"),
        request(headers=b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"),
        request(start=b"POST /encode?unused=1 HTTP/1.1"),
        request(start=b"POST /%65ncode HTTP/1.1"),
        b"POST /encode HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n"
        % (len(BODY), BODY),
    ],
)
def test_ways_to_send_a_request(samples, first):
    assert converse(samples, first, request(headers=CLOSE)).count(ANSWER) == 2


@pytest.mark.parametrize("nonsense", [b"CONNECT a:1 HTTP/1.1\r\n\r\n", b"\x16\x03\x01"])
def test_what_is_not_a_request_closes_the_connection(samples, nonsense):
    assert converse(samples, nonsense).startswith(b"HTTP/1.1 400")


def test_endless_headers_are_cut_off(samples):
    with samples.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(b"POST /encode HTTP/1.1\r\n")
        for _ in range(1000):
            connection.sendall(b"X-Filler: %b\r\n" % (b"x" * 100_000))


def test_http_1_0(samples):
    assert converse(samples, request(start=b"POST /encode HTTP/1.0")).endswith(ANSWER)


@pytest.mark.parametrize("pause", [0.01, 0.3])
def test_a_request_in_parts(samples, pause):
    parts = request()[:20], request()[20:-5], request()[-5:], request(headers=CLOSE)
    assert converse(samples, *parts, pause=pause).count(ANSWER) == 2


def test_pipelined_answers_keep_their_order(samples):
    slow = orjson.dumps({"tokenizer": "arithmetic", "text": "1", "max_tokens": 5})
    requests = [
        request(headers=b"X-Request-ID: a\r\n"),
        request(slow, b"X-Request-ID: b\r\n", b"POST /chunk HTTP/1.1"),
        request(headers=b"X-Request-ID: c\r\n"),
        request(headers=b"X-Request-ID: d\r\n" + CLOSE),
    ]
    answers = converse(samples, b"".join(requests))
    assert re.findall(rb"x-request-id: (\w+)", answers) == [b"a", b"b", b"c", b"d"]
    assert answers.count(b"200 OK") == 4


def test_a_closed_connection_is_freed_without_the_collector():
    async def connect_and_leave():
        config, state = Config(Mock(), log_config=None), {"service": Mock()}
        protocol = ShortcutProtocol(config, ServerState(), state)
        protocol.connection_made(Mock(get_extra_info={}.get))
        protocol.connection_lost(None)
        return weakref.ref(protocol)

    with collector_paused():
        assert asyncio.run(connect_and_leave())() is None


def test_sigterm_finishes_an_accepted_request():
    with serving() as server, server.connect() as connection:
        connection.sendall(request()[:-5])
        server.client.get("/health")
        server.process.terminate()
        time.sleep(0.5)
        connection.sendall(request()[-5:])
        assert connection.makefile("rb").read().endswith(ANSWER)
