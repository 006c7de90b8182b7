"""Follow the registry's files while the server runs.

It polls, because file events do not cross network mounts or every container's volumes.
"""

import threading

from app.registry.registry import Registry


def watch(registry: Registry, stop: threading.Event, interval: float = 0.5) -> None:
    """Reload once changed files have stood still for `interval` seconds, until `stop` is set."""
    loaded, previous = None, registry.survey()
    while not stop.wait(interval):
        current = registry.survey()
        if current == previous and current != loaded:
            registry.reload()
            loaded = current
        previous = current
