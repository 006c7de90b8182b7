"""Probes, metrics and the playground."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from prometheus_client import CONTENT_TYPE_LATEST

PLAYGROUND = Path(__file__).with_name("playground")
STATIC, DOCS_STATIC = "/static", "/docs/static"

_PUBLIC = {"/", "/health", "/ready", "/docs", "/openapi.json"}
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"

router = APIRouter(tags=["operations"])


def is_public(path: str) -> bool:
    """Whether it is open without the API key."""
    return path in _PUBLIC or path.startswith((f"{STATIC}/", f"{DOCS_STATIC}/"))


@router.get("/health")
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@router.get("/ready")
async def ready() -> dict[str, str]:
    """Tokenizers are loaded and kernels compiled. The port opens only once they are."""
    return {"status": "ready"}


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """For Prometheus, summed over all workers."""
    return Response(request.app.state.telemetry.exposition(), media_type=CONTENT_TYPE_LATEST)


@router.get("/", include_in_schema=False)
async def playground() -> Response:
    return FileResponse(PLAYGROUND / "index.html", headers={"content-security-policy": _POLICY})
