"""From sources (folders, files, the Hub) to named, loaded tokenizers."""

from app.registry.entry import Entry, Failure
from app.registry.registry import Registry

__all__ = ["Entry", "Failure", "Registry"]
