"""Getting ready: compiling the kernels and loading the registry."""

import logging

from app.engine.kernels.compiler import compile_kernels, needs_compiling
from app.errors import ConfigError
from app.registry import Failure, Registry

_log = logging.getLogger(__name__)


def load(registry: Registry) -> None:
    if needs_compiling():
        _log.info("compiling the engine; this takes under a minute, and only the first time")
    compile_kernels()
    registry.load()


def prepare(registry: Registry, *, strict: bool) -> None:
    """Load, say what happened, and raise ConfigError if the service should not start."""
    load(registry)
    entries = registry.entries.values()
    for entry in entries:
        if isinstance(entry, Failure):
            _log.error("%s failed: %s", entry.name, entry.error)
        else:
            _log.info("%s is %s", entry.name, "; ".join([entry.status, *entry.notes]))
    failed = [entry.name for entry in entries if isinstance(entry, Failure)]
    if len(failed) == len(entries):
        raise ConfigError("no tokenizer loaded, so there is nothing to serve")
    if failed and strict:
        raise ConfigError(f"--strict is set, and these failed to load: {', '.join(failed)}")
