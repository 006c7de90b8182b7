"""The tokenizers being served: finding one by name, and following changes to their files."""

import logging
import reprlib
import sys
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from app.errors import ConfigError, RequestError, UnknownTokenizerError
from app.registry.entry import Entry, Failure, load_entry
from app.registry.files import Stamp, stamp
from app.registry.hub import Downloads
from app.registry.sources import Source, default_source, find_sources

_LISTED_NAMES = 10
_LONGEST_NAME = 255
_FITNESS = {"failed": 0, "untrained": 1, "ready": 2}

_log = logging.getLogger(__name__)


class Registry:
    """Tokenizers by name. `entries` is replaced and never changed, so readers need no lock."""

    def __init__(
        self,
        sources: list[str],
        *,
        default: str | None = None,
        max_file_bytes: int = sys.maxsize,
    ) -> None:
        self.entries: dict[str, Entry | Failure] = {}
        self._default = default
        self._arguments = sources or [default_source()]
        self._max_file_bytes = max_file_bytes
        self._downloads = Downloads()
        self._stamps: dict[str, Stamp] = {}

    def load(self) -> None:
        """Raises ConfigError only for the command line's faults; a tokenizer's are in its entry."""
        sources = self._find_sources()
        if self._default is not None and self._default not in sources:
            raise ConfigError(
                f"the default, {self._default!r}, is not one of: {', '.join(sources)}"
            )
        self._stamps = _stamps_of(sources)
        self.entries = {
            name: load_entry(source, self._max_file_bytes) for name, source in sources.items()
        }

    def reload(self) -> None:
        """Add, replace and remove what has changed on disk. A bad edit changes nothing."""
        try:
            sources = self._without_empty_registries(self._find_sources())
        except ConfigError as error:
            _log.warning("nothing was reloaded: %s", error)
            return
        stamps = _stamps_of(sources)
        entries = {
            name: self.entries[name] if stamps[name] == self._stamps.get(name) else self._renew(new)
            for name, new in sources.items()
        }
        for name in self.entries.keys() - entries.keys():
            _log.info("removed %s", name)
        self.entries, self._stamps = entries, stamps

    def survey(self) -> dict[str, Stamp] | str:
        """The state of the files now: two surveys differ if anything was written between them."""
        try:
            return _stamps_of(self._find_sources())
        except ConfigError as error:
            return str(error)

    def get(self, name: str | None = None) -> Entry:
        """The entry of that name, or the default one."""
        entries = self.entries
        if name is None:
            name = self._default or _only_name(entries)
        entry = entries.get(name)
        if entry is None:
            close = get_close_matches(name[:_LONGEST_NAME], entries)
            hint = f"Did you mean {' or '.join(close)}?" if close else _choices(entries)
            message = f"There is no tokenizer {reprlib.repr(name)}. {hint}"
            raise UnknownTokenizerError(message, param="tokenizer")
        if isinstance(entry, Failure):
            message = f"The tokenizer {name!r} failed to load: {entry.error}."
            raise RequestError(message, code="tokenizer_failed", param="tokenizer")
        return entry

    def _find_sources(self) -> dict[str, Source]:
        return find_sources(self._arguments, self._downloads)

    def _without_empty_registries(self, sources: dict[str, Source]) -> dict[str, Source]:
        """A registry that has lost its members shows up as a new source with an error."""
        lost = [new for name, new in sources.items() if new.error and name not in self.entries]
        if away := next((source for source in lost if not Path(source.origin).exists()), None):
            raise ConfigError(f"{away.origin} is not there")
        return {name: source for name, source in sources.items() if source not in lost}

    def _renew(self, source: Source) -> Entry | Failure:
        old, new = self.entries.get(source.name), load_entry(source, self._max_file_bytes)
        # Losing its vocabulary is what a folder looks like halfway through a copy.
        if old and _FITNESS[new.status] < _FITNESS[old.status]:
            cause = new.error if isinstance(new, Failure) else "no vocabulary"
            _log.warning("%s is kept as it was: %s", old.name, cause)
            return old
        if isinstance(new, Failure):
            _log.warning("%s failed to load: %s", new.name, new.error)
        else:
            _log.info("%s %s", "replaced" if old else "added", new.name)
        return new


def _stamps_of(sources: dict[str, Source]) -> dict[str, Stamp]:
    return {name: stamp(source.paths) for name, source in sources.items()}


def _only_name(entries: Collection[str]) -> str:
    if len(entries) != 1:
        message = f"The request names no tokenizer, and there is no default. {_choices(entries)}"
        raise RequestError(message, code="tokenizer_required", param="tokenizer")
    return next(iter(entries))


def _choices(entries: Collection[str]) -> str:
    if 0 < len(entries) <= _LISTED_NAMES:
        return f"Choose from {', '.join(entries)}."
    return "GET /tokenizers lists the names."
