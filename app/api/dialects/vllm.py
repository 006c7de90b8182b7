"""vLLM's tokenization routes: at the root, where `model` names the tokenizer, and per tokenizer."""

from http import HTTPStatus
from typing import Any, ClassVar, Self

import orjson
from fastapi import APIRouter
from pydantic import ConfigDict, model_validator

from app.api.catalog import Name, Served
from app.api.operations import Call, Dialect, Operation
from app.api.schemas.base import Request, Wire
from app.api.schemas.ids import Ids, RequestWithIds
from app.api.schemas.requests import Objects
from app.engine.encoding import EncodeOptions, Inputs
from app.engine.tokenizer import Tokenizer
from app.errors import RequestError
from app.tasks.chat import Conversation, tokenize_chat

_ERROR_TYPES = {400: "BadRequestError", 404: "NotFoundError"}


class VllmTokenizeRequest(Request):
    model_config = ConfigDict(extra="ignore")

    model: str | None = None
    prompt: str | None = None
    messages: Objects | None = None
    add_special_tokens: bool | None = None
    """True for a prompt, false for messages."""
    return_token_strs: bool | None = False
    add_generation_prompt: bool = True
    continue_final_message: bool = False
    tools: Objects | None = None
    documents: Objects | None = None
    reasoning_effort: str | None = None
    chat_template: str | None = None
    """Refused, as vLLM refuses it by default: templates come from the tokenizer's files."""
    chat_template_kwargs: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if (self.prompt is None) == (self.messages is None):
            raise RequestError("Give exactly one of prompt and messages.")
        if self.chat_template or (self.chat_template_kwargs or {}).get("chat_template"):
            raise RequestError(
                "A request cannot bring a chat template. Put it in the tokenizer's folder.",
                param="chat_template",
            )
        return self

    def conversation(self) -> Conversation:
        named = {"documents": self.documents, "reasoning_effort": self.reasoning_effort}
        return Conversation(
            [_as_vllm_reads(message) for message in self.messages or ()],
            self.tools,
            self.add_generation_prompt,
            self.continue_final_message,
            {name: value for name, value in named.items() if value is not None}
            | (self.chat_template_kwargs or {}),
            part_separator="\n",
        )


class VllmDetokenizeRequest(RequestWithIds):
    model_config = ConfigDict(extra="ignore")
    ids_field: ClassVar[str] = "tokens"

    model: str | None = None
    tokens: Ids


class VllmTokenized(Wire):
    count: int
    max_model_len: int | None
    tokens: list[int]
    token_strs: list[str | None] | None


class VllmDetokenized(Wire):
    prompt: str


class VllmFault(Wire):
    message: str
    type: str
    param: str | None
    code: int


class VllmFailure(Wire):
    error: VllmFault


def tokenize(call: Call, request: VllmTokenizeRequest) -> object:
    """Tokenize a prompt or a chat. As in vLLM, control tokens in messages count as such."""
    entry = call.open(request.model or None)
    tokenizer = entry.tokenizer
    if request.prompt is None:
        call.leave_loop()
        call.admit(len(request.messages or ()))
        prompt, tokens = tokenize_chat(entry, request.conversation(), sanitize=False)
    else:
        prompt, tokens = request.prompt, tokenizer.tokenize([request.prompt])
    specials = request.add_special_tokens
    options = EncodeOptions(
        request.messages is None if specials is None else specials, max_values=call.max_values
    )
    ids = tokenizer.arrange(Inputs.single(prompt, tokens), options).columns["ids"]
    call.tokens = len(ids)
    return {
        "count": len(ids),
        "max_model_len": entry.max_length,
        "tokens": ids,
        "token_strs": _spellings(tokenizer, ids.tolist()) if request.return_token_strs else None,
    }


def _spellings(tokenizer: Tokenizer, ids: list[int]) -> list[str | None]:
    """A post-processor may add an id that the vocabulary lacks."""
    tokens = tokenizer.vocabulary.tokens
    return [tokens[id] if id < len(tokens) else None for id in ids]


def detokenize(call: Call, request: VllmDetokenizeRequest) -> object:
    """Turn one list of ids back into text, special tokens included."""
    entry = call.open(request.model or None)
    ids, rows = request.tokens
    if len(rows) > 2:
        raise RequestError("This route takes no batch. Send one flat list of ids.", param="tokens")
    clean_up = bool(entry.config.clean_up_tokenization_spaces)
    texts = entry.tokenizer.decode(ids, rows, skip_special_tokens=False, clean_up_spaces=clean_up)
    call.tokens = len(ids)
    return {"prompt": "".join(texts)}


router = APIRouter()


@router.get("/tokenizer_info")
async def tokenizer_info(registry: Served, model: str | None = None) -> dict[str, Any]:
    """The tokenizer's special tokens, limit and chat template."""
    entry = registry.get(model or None)
    templates = entry.chat_templates
    return {
        **dict.fromkeys(("bos_token", "eos_token", "pad_token")),  # clients index by these
        **entry.special_tokens,
        "tokenizer_class": entry.config.tokenizer_class or "PreTrainedTokenizerFast",
        "model_max_length": entry.max_length,
        "clean_up_tokenization_spaces": bool(entry.config.clean_up_tokenization_spaces),
        "chat_template": templates.get("default"),
    }


@router.get("/vllm/{name}/tokenizer_info")
async def named_tokenizer_info(registry: Served, name: Name) -> dict[str, Any]:
    """The tokenizer's special tokens, limit and chat template."""
    return await tokenizer_info(registry, name)


def refuse(status: int, error: RequestError) -> tuple[int, object]:
    status = 400 if status == 422 else status
    kind = _ERROR_TYPES.get(status, HTTPStatus(status).phrase)
    fault = {"message": str(error), "type": kind, "param": error.param, "code": status}
    return status, {"error": fault}


def _as_vllm_reads(message: dict[str, Any]) -> dict[str, Any]:
    """vLLM gives a template empty text for no content, and a call's arguments as an object."""
    message = message | {"content": message.get("content") or ""}
    if isinstance(calls := message.get("tool_calls"), list):
        message["tool_calls"] = list(map(_with_parsed_arguments, calls))
    return message


def _with_parsed_arguments(tool_call: Any) -> Any:
    match tool_call:
        case {"function": {"arguments": str(text)} as function}:
            try:
                arguments = orjson.loads(text or "{}")
            except orjson.JSONDecodeError as error:
                message = f"A tool call's arguments are not JSON: {error}."
                raise RequestError(message, param="messages") from None
            return tool_call | {"function": function | {"arguments": arguments}}
    return tool_call


def _operations(base: str, **example: str) -> list[Operation]:
    text, ids = example | {"prompt": "12+34=46"}, example | {"tokens": [22, 4, 65]}
    return [
        Operation(f"{base}/tokenize", VllmTokenizeRequest, VllmTokenized, tokenize, text),
        Operation(f"{base}/detokenize", VllmDetokenizeRequest, VllmDetokenized, detokenize, ids),
    ]


VLLM = Dialect(
    title="vLLM",
    prefixes=("/vllm/", "/tokenize/", "/detokenize/", "/tokenizer_info/"),
    operations=[*_operations("", model="arithmetic"), *_operations("/vllm/{name}")],
    router=router,
    failure=VllmFailure,
    refuse=refuse,
)
