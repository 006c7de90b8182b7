"""The ASGI application, configured from the environment: `uvicorn app.main:app`."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from app import heap
from app.api.gateway import Gateway
from app.api.service import Service
from app.api.site import create_site
from app.logs import log_as_json
from app.registry.watch import watch
from app.settings import Settings
from app.startup import prepare

_OBJECTS_PER_COLLECTION = 100_000  # a request makes many, and next to no cycles


def create_app(settings: Settings) -> Gateway:
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        log_as_json()
        if not service.registry.entries:
            prepare(service.registry, strict=settings.strict)
        heap.release()
        heap.retain()
        gc.freeze()  # or each full collection would walk every vocabulary
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        stop = threading.Event()
        if settings.watch:
            threading.Thread(target=watch, args=(service.registry, stop), daemon=True).start()
        flushing = asyncio.create_task(service.telemetry.keep_flushing())
        yield {"service": service}
        stop.set()
        flushing.cancel()
        service.telemetry.close()

    return Gateway(service, create_site(service, lifespan))


app = create_app(Settings())
