"""The GET routes that describe the tokenizers."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response

from app.api.schemas.responses import Details, Listing, Summary, VocabEntry, VocabPage
from app.registry import Entry, Failure, Registry

_MAX_PAGE = 10_000
_NOTHING_LOADED: dict[str, Any] = {
    **dict.fromkeys(("model", "vocab_size", "max_length", "fingerprint")),
    "special_tokens": {},
    "chat_template": False,
    "notes": [],
}

router = APIRouter()


async def _registry(request: Request) -> Registry:
    registry: Registry = request.app.state.registry
    return registry


Served = Annotated[Registry, Depends(_registry)]
Name = Annotated[str, Path(examples=["arithmetic"])]


@router.get("/tokenizers")
async def list_tokenizers(registry: Served) -> Listing:
    """Every tokenizer, failed ones included."""
    return Listing(tokenizers=[Summary(**_summary(entry)) for entry in registry.entries.values()])


@router.get("/tokenizers/{name}")
def describe_tokenizer(registry: Served, name: Name) -> Details:
    """One tokenizer, with its pipeline and added tokens."""
    entry = registry.entries.get(name) or registry.get(name)
    if isinstance(entry, Failure):
        return Details(**_summary(entry), pipeline={}, added_tokens=[])
    added_tokens = [token.model_dump() for token in entry.tokenizer.vocabulary.added]
    return Details(**_summary(entry), pipeline=entry.pipeline, added_tokens=added_tokens)


@router.get("/tokenizers/{name}/vocab")
def search_vocabulary(
    registry: Served,
    name: Name,
    query: Annotated[str, Query(description="Part of a token, in any case.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=0, le=_MAX_PAGE)] = 100,
) -> VocabPage:
    """The tokens that contain the query, in order of id."""
    tokens, wanted = registry.get(name).tokenizer.vocabulary.tokens, query.casefold()
    found = [(id, token) for id, token in enumerate(tokens) if token and wanted in token.casefold()]
    page = [VocabEntry(id=id, token=token) for id, token in found[offset : offset + limit]]
    return VocabPage(tokenizer=name, total=len(found), tokens=page)


@router.get("/tokenizers/{name}/tokenizer.json", response_model=dict[str, Any])
async def export_tokenizer(registry: Served, name: Name) -> Response:
    """The effective spec in format 1.0, from which `tokenizers` gives the same ids."""
    return Response(registry.get(name).tokenizer_json, media_type="application/json")


def _summary(entry: Entry | Failure) -> dict[str, Any]:
    if isinstance(entry, Failure):
        return _NOTHING_LOADED | {"name": entry.name, "status": entry.status, "error": entry.error}
    return {
        "name": entry.name,
        "status": entry.status,
        "model": entry.model,
        "vocab_size": entry.tokenizer.vocabulary.size,
        "max_length": entry.max_length,
        "special_tokens": entry.special_tokens,
        "chat_template": bool(entry.chat_templates),
        "fingerprint": entry.fingerprint,
        "notes": entry.notes,
        "error": None,
    }
