"""Running the application under uvicorn, in one process or several."""

import os
import tempfile

import uvicorn

from app.api.telemetry import WORKERS_FOLDER
from app.main import app
from app.settings import Settings
from app.startup import prepare

_WORKER_PATIENCE_SECONDS = 60  # loading a large vocabulary keeps a worker from answering pings


def run(settings: Settings) -> None:
    # Here rather than in each worker: kernels compile once, and a fault stops everything at once.
    prepare(app.service.registry, strict=settings.strict)
    if settings.workers == 1:
        return _run_uvicorn(settings)
    app.service.registry.entries = {}
    with tempfile.TemporaryDirectory(prefix="tokenserve-metrics-") as folder:
        os.environ[WORKERS_FOLDER] = folder
        return _run_uvicorn(settings)


def _run_uvicorn(settings: Settings) -> None:
    uvicorn.run(
        "app.main:app",
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        http="app.api.shortcut:ShortcutProtocol",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=settings.idle_timeout,
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=settings.shutdown_timeout,
        timeout_worker_healthcheck=_WORKER_PATIENCE_SECONDS,
    )
