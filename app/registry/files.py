"""One tokenizer's files, read as people save them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from app.errors import ConfigError
from app.spec.reading import M, parse_json, validate

TOKENIZER = "tokenizer.json"
CONFIG = "tokenizer_config.json"
SPECIAL_TOKENS = "special_tokens_map.json"
ADDED_TOKENS = "added_tokens.json"
MODEL_CONFIG = "config.json"
CHAT_TEMPLATE = "chat_template.jinja"
NAMED_TEMPLATES = "additional_chat_templates"
OPTIONS = "tokenserve.toml"
WORD_LIST, VOCAB, MERGES = "vocab.txt", "vocab.json", "merges.txt"
LOOSE = "(loose)"  # a file on its own, whose content says what it is

# Vocabularies that say too little about their pipeline to be served exactly.
FOREIGN = {
    "*.tiktoken": "tiktoken",
    "tekken.json": "Tekken",
    "*.model": "SentencePiece or tiktoken",
    "*.spm": "SentencePiece",
}
CONVERT = (
    "write a tokenizer.json with transformers: "
    "AutoTokenizer.from_pretrained(folder).save_pretrained(folder)"
)

VOCABULARY_FILES = [WORD_LIST, VOCAB, MERGES]
MAIN_FILES = [TOKENIZER, CONFIG, *VOCABULARY_FILES]
SIDE_FILES = [SPECIAL_TOKENS, ADDED_TOKENS, MODEL_CONFIG, CHAT_TEMPLATE, OPTIONS]

Stamp = list[tuple[Path, int, int, int]]

_LFS_POINTER = b"version https://git-lfs"


def stamp(paths: dict[str, Path]) -> Stamp:
    """Differs whenever one of the files has been edited, replaced, added or removed."""
    stamps = []
    for path in paths.values():
        with suppress(OSError):  # reading it will say what is wrong
            status = path.stat()
            stamps.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
    return stamps


@dataclass
class Files:
    """The paths by their part (TOKENIZER, CONFIG ...), and the notes made while reading them."""

    paths: dict[str, Path]
    max_bytes: int
    notes: list[str] = field(default_factory=list)

    def __contains__(self, part: str) -> bool:
        return part in self.paths

    @contextmanager
    def blame(self, part: str) -> Iterator[None]:
        """Put the file's path in front of any error."""
        try:
            yield
        except ConfigError as error:
            raise ConfigError(f"{self.paths[part]}: {error}") from None

    def text(self, part: str) -> str:
        path = self.paths[part]
        with self.blame(part):
            data = _read(path, self.max_bytes)
            try:
                text = data.decode(json.detect_encoding(data))
            except UnicodeDecodeError as error:
                line = data.count(b"\n", 0, error.start) + 1
                raise ConfigError(f"line {line} is not Unicode; save the file as UTF-8") from None
        return _without_title(text.replace("\r\n", "\n"), path.name)

    def parse(self, part: str, spec: type[M]) -> M:
        """A JSON file's content. A file that is not there is an empty one."""
        if part not in self:
            return spec.model_validate({})
        text = self.text(part)
        with self.blame(part):
            return validate(spec, parse_json(text), self.notes)


def _read(path: Path, max_bytes: int) -> bytes:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise ConfigError("this is not a regular file")
        if size > max_bytes:
            raise ConfigError(
                f"its {size:,} bytes are over the limit of {max_bytes:,}; "
                "raise TOKENSERVE_MAX_FILE_BYTES"
            )
        data = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot be read: {error.strerror}") from None
    if data.startswith(_LFS_POINTER):
        raise ConfigError("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
    return data


def _without_title(text: str, name: str) -> str:
    """Drop a first line that is a file's name. JSON keeps its line numbers, for messages."""
    if title := re.match(r"\s*[\w .()-]+\.(?:json|txt)[ \t]*[\r\n](?=\s*\{\s*[\"}])", text):
        return "\n" * title[0].count("\n") + text[title.end() :]
    if title := re.match(rf"{re.escape(name)}[ \t]*\n+", text):
        return text[title.end() :]
    return text
