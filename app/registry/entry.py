"""A named tokenizer as the registry holds it, or the reason why it did not load."""

import hashlib
import logging
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import orjson

from app.engine.tokenizer import Tokenizer
from app.errors import ConfigError
from app.registry.files import OPTIONS, Files
from app.registry.loading import Loaded, load
from app.registry.sources import Source
from app.spec.config import TokenizerConfig
from app.spec.lengths import Padding, Truncation
from app.spec.reading import collector_paused

_log = logging.getLogger(__name__)

_UNTRAINED = (
    "there is no vocabulary, so only the added tokens encode; add a trained tokenizer.json, "
    f'or put vocabulary = "bytes" in a {OPTIONS} beside the config'
)


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    name: str
    status: Literal["ready", "untrained"]
    tokenizer: Tokenizer
    notes: list[str]
    model: str
    special_tokens: dict[str, str]
    config: TokenizerConfig
    chat_templates: dict[str, str]
    truncation: Truncation | None
    padding: Padding | None
    pipeline: dict[str, Any]
    fingerprint: str
    tokenizer_json: bytes  # the effective spec in format 1.0: repaired, with the side files' tokens

    @property
    def max_length(self) -> int | None:
        return self.config.max_length


@dataclass(frozen=True)
class Failure:
    name: str
    error: str
    status: ClassVar[Literal["failed"]] = "failed"


def load_entry(source: Source, max_file_bytes: int) -> Entry | Failure:
    """Never raises: whatever is wrong with one tokenizer, the others are served."""
    error = source.error
    if error is None:
        try:
            with collector_paused():
                return _build(source.name, Files(dict(source.paths), max_file_bytes))
        except ConfigError as cause:
            error = str(cause)
        except Exception as cause:
            _log.exception("loading %s failed unexpectedly", source.name)
            error = f"{source.origin}: {type(cause).__name__}: {cause}"
    return Failure(source.name, _one_line(error))


def _build(name: str, files: Files) -> Entry:
    loaded = load(files)
    spec = loaded.spec
    with files.blame(loaded.main):
        tokenizer = Tokenizer(spec)
    notes = files.notes if tokenizer.trained else [*files.notes, _UNTRAINED]
    spec_json = spec.to_json()
    return Entry(
        name=name,
        status="ready" if tokenizer.trained else "untrained",
        tokenizer=tokenizer,
        notes=list(dict.fromkeys(map(_one_line, notes))),
        model=spec.model.type,
        special_tokens=loaded.special_tokens,
        config=loaded.config,
        chat_templates=loaded.chat_templates,
        truncation=spec.truncation,
        padding=spec.padding,
        pipeline=spec.summary(),
        fingerprint=_fingerprint(spec_json, loaded),
        tokenizer_json=spec_json,
    )


def _fingerprint(spec_json: bytes, loaded: Loaded) -> str:
    """Covers what decides an answer, so that replicas can be compared."""
    config = loaded.config
    settings = [
        loaded.special_tokens,
        loaded.chat_templates,
        config.chat_control_tokens,
        config.max_length,
        config.padding_side,
        config.truncation_side,
        config.clean_up_tokenization_spaces,
    ]
    digest = hashlib.sha256(spec_json)
    digest.update(orjson.dumps(settings))
    return digest.hexdigest()[:16]


def _one_line(message: str) -> str:
    """Messages quote files and their names, which may hold anything."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in message)
