"""Usage: python -m benchmarks.peers.server LIBRARY FILE PORT

The service that one would write around a library: FastAPI and orjson, on uvloop and httptools.
It validates nothing and keeps no log or metrics.
"""

import sys
from typing import Any

import orjson
import uvicorn
from fastapi import FastAPI, Request, Response

from benchmarks.peers.libraries import LIBRARIES

name, file, port = sys.argv[1:]
library = LIBRARIES[name](file)
app = FastAPI(openapi_url=None)


@app.post("/encode")
async def encode(request: Request) -> Response:
    body = orjson.loads(await request.body())
    texts = body.get("texts") or [body["text"]]
    if "include" not in body:
        return _json(ids=library.encode(texts))
    if not hasattr(library, "encode_with_offsets"):
        return Response(status_code=501)
    ids, offsets = library.encode_with_offsets(texts)
    return _json(ids=ids, offsets=offsets)


@app.post("/decode")
async def decode(request: Request) -> Response:
    return _json(texts=library.decode(orjson.loads(await request.body())["ids"]))


@app.get("/ready")
async def ready() -> Response:
    return Response()


def _json(**content: Any) -> Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")


uvicorn.run(
    app,
    host="127.0.0.1",
    port=int(port),
    loop="uvloop",
    http="httptools",
    log_level="warning",
    access_log=False,
)
