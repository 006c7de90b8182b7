"""The FastAPI application behind the gateway: the GET routes, and the OpenAPI document of all."""

from http import HTTPStatus
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import Lifespan

from app.api import pages
from app.api.catalog import Name
from app.api.dialects import DIALECTS
from app.api.operations import Operation
from app.api.replies import STATUSES, refusal
from app.api.schemas.base import explained
from app.api.service import Service
from app.api.telemetry import REFUSAL_CODE
from app.errors import RequestError


def create_site(service: Service, lifespan: Lifespan[FastAPI]) -> FastAPI:
    site: FastAPI = FastAPIOffline(
        title="tokenserve",
        summary="Any Hugging Face tokenizer's exact tokens, over HTTP.",
        static_url=pages.DOCS_STATIC,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys(
            (RequestError, RequestValidationError, HTTPException), _refuse
        ),
    )
    site.state.registry, site.state.telemetry = service.registry, service.telemetry
    for dialect in reversed(DIALECTS):
        shared: dict[str, Any] = {
            "tags": [dialect.title],
            "responses": {int(status): {"model": dialect.failure} for status in STATUSES.values()},
        }
        for operation in dialect.operations:
            site.post(operation.path, response_model=operation.response, **shared)(
                _stand_in(operation)
            )
        site.include_router(dialect.router, **shared)
    site.include_router(pages.router)
    site.mount(pages.STATIC, StaticFiles(directory=pages.PLAYGROUND))
    return site


def _stand_in(operation: Operation) -> Any:
    """An endpoint with the operation's signature. The gateway serves it, so this is never run."""

    def endpoint() -> None: ...

    annotations: dict[str, object] = {
        "body": Annotated[operation.request, Body(examples=[operation.example])]
    }
    if "{name}" in operation.path:
        annotations["name"] = Name
    parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind)
        for name, kind in annotations.items()
    ]
    endpoint.__name__, endpoint.__doc__ = operation.serve.__name__, operation.serve.__doc__
    endpoint.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return endpoint


async def _refuse(request: Request, error: Exception) -> Response:
    path, headers = request.scope["path"], {}
    match error:
        case RequestError():
            reply = refusal(path, error)
        case RequestValidationError():
            fault = error.errors()[0]
            reply = refusal(path, explained({**fault, "loc": fault["loc"][1:]}))
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            message = f"{error.detail}. /docs lists the routes."
            reply = refusal(path, RequestError(message, code=code), error.status_code)
            headers = dict(error.headers or {})
    request.scope[REFUSAL_CODE] = reply.code
    return Response(reply.parts[0], reply.status, headers, "application/json")
