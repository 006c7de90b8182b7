"""The tokenization routes of Text Embeddings Inference, under a base URL per tokenizer."""

from importlib.metadata import version
from itertools import pairwise
from typing import Any

from fastapi import APIRouter
from pydantic import ConfigDict

from app.api.catalog import Name, Served
from app.api.operations import Call, Dialect, Operation
from app.api.schemas.base import Request, Texts, Wire
from app.api.schemas.ids import Ids, RequestWithIds
from app.engine.encoding import Column, EncodeOptions, Encoding
from app.errors import RequestError, TooLargeError

# A token here is an object, which takes the memory of about this many rows of columns.
_OBJECT_COST = 4
_COLUMNS: tuple[Column, ...] = ("tokens", "offsets", "special_tokens_mask")


class TeiTokenizeRequest(Request):
    model_config = ConfigDict(extra="ignore")

    inputs: str | Texts
    add_special_tokens: bool = True
    prompt_name: str | None = None
    """Refused unless null: prompts belong to a model, not to its tokenizer."""


class TeiDecodeRequest(RequestWithIds):
    model_config = ConfigDict(extra="ignore")

    ids: Ids
    skip_special_tokens: bool = True


class TeiToken(Wire):
    id: int
    text: str
    special: bool
    start: int | None
    """In UTF-8 bytes."""
    stop: int | None


class TeiFailure(Wire):
    error: str
    error_type: str


def tokenize(call: Call, request: TeiTokenizeRequest) -> object:
    """Tokenize one text or a batch. Each token has its slice of the input, in bytes."""
    tokenizer = call.open(None).tokenizer
    texts = [request.inputs] if isinstance(request.inputs, str) else request.inputs
    if not texts or "" in texts:
        raise RequestError("`inputs` cannot be empty.", code="empty")
    if request.prompt_name is not None:
        raise RequestError("This server has no prompts. Put the prompt's text in `inputs`.")
    _admit(call, len(texts))
    options = EncodeOptions(
        request.add_special_tokens,
        include=_COLUMNS,
        offset_unit="byte",
        max_values=call.max_values // _OBJECT_COST,
    )
    encoding = tokenizer.encode(texts, None, options)
    call.tokens = len(encoding.columns["ids"])
    return _tokens(encoding, texts)


def _tokens(encoding: Encoding, texts: list[str]) -> object:
    tokens = list(
        zip(*(encoding.columns[name].tolist() for name in ("ids", *_COLUMNS)), strict=True)
    )
    rows = zip(map(str.encode, texts), pairwise(encoding.rows.tolist()), strict=True)
    return [
        [
            {"id": id, "text": spelling, "special": True, "start": None, "stop": None}
            if special
            else {"id": id, "text": text[a:b].decode(), "special": False, "start": a, "stop": b}
            for id, spelling, (a, b), special in tokens[first:end]
        ]
        for text, (first, end) in rows
    ]


def decode(call: Call, request: TeiDecodeRequest) -> object:
    """Turn one list of ids, or a batch, into a list of texts."""
    tokenizer = call.open(None).tokenizer
    ids, rows = request.ids
    if len(rows) == 1 or (rows[1:] == rows[:-1]).any():
        raise RequestError("`ids` cannot be empty.", code="empty")
    _admit(call, len(rows) - 1)
    call.tokens = len(ids)
    return tokenizer.decode(ids, rows, skip_special_tokens=request.skip_special_tokens)


def _admit(call: Call, inputs: int) -> None:
    try:
        call.admit(inputs)
    except TooLargeError as error:  # which TEI counts as a fault of validation
        raise RequestError(str(error), code=error.code) from None


router = APIRouter()


@router.get("/tei/{name}/info")
async def info(registry: Served, name: Name) -> dict[str, Any]:
    """The tokenizer's name and limit. Clients insist on a model's fields, so those are nominal."""
    entry = registry.get(name)
    return {
        "model_id": entry.name,
        "model_sha": entry.fingerprint,
        "model_dtype": "none",
        "model_type": {"embedding": {"pooling": "cls"}},
        "max_input_length": entry.max_length,
        "auto_truncate": False,
        "version": version("tokenserve"),
        **dict.fromkeys(("sha", "docker_label", "tokenization_workers", "max_client_batch_size")),
        **dict.fromkeys(("max_concurrent_requests", "max_batch_tokens", "max_batch_requests")),
    }


def refuse(status: int, error: RequestError) -> tuple[int, object]:
    match error.code:
        case "empty":
            status, kind = 400, "empty"
        case "overloaded":
            status, kind = 429, "overloaded"
        case "no_vocabulary" | "no_unknown_token":
            kind = "tokenizer"
        case _:
            kind = "validation"
    return status, {"error": str(error), "error_type": kind}


TEI = Dialect(
    title="Text Embeddings Inference",
    prefixes=("/tei/",),
    operations=[
        Operation(
            "/tei/{name}/tokenize",
            TeiTokenizeRequest,
            list[list[TeiToken]],
            tokenize,
            {"inputs": "12+34=46"},
        ),
        Operation("/tei/{name}/decode", TeiDecodeRequest, list[str], decode, {"ids": [22, 4, 65]}),
    ],
    router=router,
    failure=TeiFailure,
    refuse=refuse,
)
