"""tokenserve's own POST routes."""

from dataclasses import replace
from typing import Any

from app.api import catalog
from app.api.columns import answer_with
from app.api.lengths import padding_for, truncation_for
from app.api.operations import Call, Dialect, Operation
from app.api.schemas import responses
from app.api.schemas.requests import (
    ChunkRequest,
    CountRequest,
    DecodeRequest,
    EncodeRequest,
    InspectRequest,
    TruncateRequest,
)
from app.engine.encoding import EncodeOptions, Encoding, Inputs
from app.errors import RequestError
from app.registry import Entry
from app.tasks.chat import tokenize_chat
from app.tasks.chunk import chunk as chunk_texts
from app.tasks.inspect import inspect as inspect_source
from app.tasks.truncate import truncate as truncate_texts


def encode(call: Call, request: EncodeRequest) -> object:
    """Turn texts, words or a chat into token ids, with any other columns."""
    entry = call.open(request.tokenizer)
    include = dict.fromkeys(request.include or ())
    if request.padding:
        include["attention_mask"] = None
    options = EncodeOptions(
        request.add_special_tokens,
        request.matching(),
        truncation_for(entry, request.truncation) if request.truncation else None,
        padding_for(entry, request.padding) if request.padding else None,
        include,
        request.offset_unit,
        call.max_values,
    )
    return answer_with(entry.name, _encode(call, entry, request, options))


def count(call: Call, request: CountRequest) -> object:
    """Count the tokens that /encode would return."""
    entry = call.open(request.tokenizer)
    options = EncodeOptions(request.add_special_tokens, request.matching())
    rows = _encode(call, entry, request, options).rows
    return {"tokenizer": entry.name, "counts": rows[1:] - rows[:-1], "total": call.tokens}


def _encode(call: Call, entry: Entry, request: CountRequest, options: EncodeOptions) -> Encoding:
    call.admit(request.input_count())
    pairs: Any = request.pairs  # their kind was checked against the inputs'
    if conversation := request.conversation():
        call.leave_loop()
        prompt, tokens = tokenize_chat(
            entry, conversation, sanitize=request.splits_special_tokens(), spans=options.needs_spans
        )
        inputs = Inputs.single(prompt, tokens)
        encoding = entry.tokenizer.arrange(inputs, replace(options, add_special_tokens=False))
    elif request.words is not None:
        encoding = entry.tokenizer.encode_words(request.words, pairs, options)
    else:
        encoding = entry.tokenizer.encode(request.batch(), pairs, options)
    call.tokens = len(encoding.columns["ids"])
    return encoding


def decode(call: Call, request: DecodeRequest) -> object:
    """Turn token ids back into text."""
    entry = call.open(request.tokenizer)
    ids, rows = request.ids
    call.admit(len(rows) - 1)
    texts = entry.tokenizer.decode(
        ids,
        rows,
        skip_special_tokens=request.skip_special_tokens,
        clean_up_spaces=request.clean_up_spaces,
    )
    call.tokens = len(ids)
    return {"tokenizer": entry.name, "texts": texts}


def truncate(call: Call, request: TruncateRequest) -> object:
    """Keep as much of each text as fits. Encoded on its own, the result has exactly its count."""
    call.leave_loop()
    entry = call.open(request.tokenizer)
    call.admit(len(request.batch()))
    result = truncate_texts(
        entry.tokenizer,
        request.batch(),
        max_tokens=request.max_tokens,
        keep=request.keep,
        add_special_tokens=request.add_special_tokens,
    )
    call.tokens = sum(result["counts"])
    return {"tokenizer": entry.name, **result}


def chunk(call: Call, request: ChunkRequest) -> object:
    """Cut each text, at its best boundaries, into slices that fit."""
    call.leave_loop()
    entry = call.open(request.tokenizer)
    call.admit(len(request.batch()))
    chunks = chunk_texts(
        entry.tokenizer,
        request.batch(),
        max_tokens=request.max_tokens,
        overlap=request.overlap,
        add_special_tokens=request.add_special_tokens,
        offset_unit=request.offset_unit,
        max_output=call.max_values,
    )
    call.tokens = sum(chunk["count"] for of_text in chunks for chunk in of_text)
    return {"tokenizer": entry.name, "chunks": chunks}


def inspect(call: Call, request: InspectRequest) -> object:
    """Show each stage from text to tokens, and what became unknown or was dropped."""
    call.leave_loop()
    entry = call.open(request.tokenizer)
    inspection = inspect_source(
        entry,
        request.conversation() or request.text or "",
        add_special_tokens=request.add_special_tokens,
        split_special_tokens=request.splits_special_tokens(),
    )
    call.tokens = len(inspection["tokens"])
    return {"tokenizer": entry.name, **inspection}


def refuse(status: int, error: RequestError) -> tuple[int, object]:
    return status, {"error": {"code": error.code, "message": str(error), "param": error.param}}


_SUM = {"tokenizer": "arithmetic", "text": "12+34=46"}
_COLUMNS = _SUM | {"include": ["tokens", "offsets"]}
_BUDGET = _SUM | {"max_tokens": 4}
_IDS = {"tokenizer": "arithmetic", "ids": [[22, 4, 65, 16, 82, 0]]}

NATIVE = Dialect(
    title="tokenserve",
    prefixes=("/",),
    operations=[
        Operation("/encode", EncodeRequest, responses.Encoded, encode, _COLUMNS),
        Operation("/decode", DecodeRequest, responses.Decoded, decode, _IDS),
        Operation("/count", CountRequest, responses.Counted, count, _SUM),
        Operation("/truncate", TruncateRequest, responses.Truncated, truncate, _BUDGET),
        Operation("/chunk", ChunkRequest, responses.Chunked, chunk, _BUDGET),
        Operation("/inspect", InspectRequest, responses.Inspected, inspect, _SUM),
    ],
    router=catalog.router,
    failure=responses.Failure,
    refuse=refuse,
)
