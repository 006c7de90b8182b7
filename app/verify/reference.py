"""The reference, asked in our terms. This is the one module that imports it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from app.engine.added_tokens import Matching
from app.engine.encoding import EncodeOptions
from app.errors import TokenserveError
from app.registry import Entry
from app.verify.cases import EVERY_COLUMN, Case

Row = dict[str, Any]  # by column

_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")


class RefusalError(Exception):
    """The reference turned the input down."""


class PanicError(RefusalError):
    """The reference broke down, so it says nothing about the right answer."""


@contextmanager
def failures() -> Iterator[None]:
    """The reference raises bare exceptions, and panics with a class that cannot be imported."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ == "PanicException":
            raise PanicError(error) from None
        if type(error) in (Exception, ValueError):
            raise RefusalError(error) from None
        raise


def _library() -> Any:
    try:
        import tokenizers
    except ImportError:
        raise TokenserveError(
            "verifying needs the reference; install tokenserve with its `reference` extra"
        ) from None
    return tokenizers


class Reference:
    def __init__(self, document: str) -> None:
        with failures():
            self.tokenizer = _library().Tokenizer.from_str(document)
        if getattr(self.tokenizer.model, "dropout", None):
            self.tokenizer.model.dropout = None
        for id, token in self.tokenizer.get_added_tokens_decoder().items():
            if not self.tokenizer.id_to_token(id):
                raise RefusalError(f"it can hang, as {token.content!r} normalizes to nothing")

    @classmethod
    def of(cls, entry: Entry, original: Path | None) -> "Reference":
        """From the original file if it can serve, else from the entry's effective spec."""
        effective = cls(entry.tokenizer_json.decode())
        if original is not None and entry.status == "ready":
            with suppress(RefusalError, UnicodeDecodeError):
                reference = cls(original.read_text("utf-8"))
                if reference.tokenizer.get_vocab_size(with_added_tokens=False):
                    reference._complete_from(effective)
                    return reference
        return effective

    def encode(self, case: Case) -> list[Row]:
        """A row for each window. Offsets are in code points."""
        options = case.options
        inputs = list(zip(case.inputs, case.pairs, strict=True) if case.pairs else case.inputs)
        self._configure(options)
        with failures():
            encodings = self.tokenizer.encode_batch(
                inputs, is_pretokenized=case.is_split, add_special_tokens=options.add_special_tokens
            )
        rows = []
        for source, first in enumerate(encodings):
            overflow = first.overflowing
            shown = overflow if options.truncation and options.truncation.overflow else []
            for window in [first, *shown]:
                row = {name: getattr(window, name) for name in ("ids", *options.include)}
                rows.append(row | {"source": source, "truncated": bool(overflow)})
        return rows

    def tokenize(self, text: str, matching: Matching, **components: object) -> Any:
        """The text's encoding before post-processing, with any components swapped for the while."""
        self._configure(replace(EVERY_COLUMN, matching=matching))
        components["post_processor"] = None
        own = {name: getattr(self.tokenizer, name) for name in components}
        try:
            with failures():
                self._install(components)
                return self.tokenizer.encode(text)
        finally:
            self._install(own)

    def described(self, component: str) -> Any:
        """One of the components, as tokenizer.json spells it."""
        value = getattr(self.tokenizer, component)
        return None if value is None else json.loads(value.__getstate__())

    def _install(self, components: dict[str, object]) -> None:
        for name, value in components.items():
            setattr(self.tokenizer, name, value)

    def _configure(self, options: EncodeOptions) -> None:
        tokenizer = self.tokenizer
        tokenizer.encode_special_tokens = options.matching is Matching.ORDINARY
        tokenizer.no_truncation()
        tokenizer.no_padding()
        if cut := options.truncation:
            with failures():
                tokenizer.enable_truncation(
                    cut.max_length,
                    stride=cut.stride,
                    strategy=cut.strategy,
                    direction=cut.direction,
                )
        if pad := options.padding:
            tokenizer.enable_padding(
                direction=pad.direction,
                pad_id=pad.id,
                pad_type_id=pad.type_id,
                pad_token=pad.token,
                length=pad.length,
                pad_to_multiple_of=pad.multiple_of,
            )

    def _complete_from(self, effective: "Reference") -> None:
        """Take over the side files' tokens, and the repair of a template that omits the text."""

        def traits(token: Any) -> tuple[object, ...]:
            return tuple(getattr(token, name) for name in ("content", *_FLAGS))

        own = set(map(traits, self.tokenizer.get_added_tokens_decoder().values()))
        tokens = sorted(effective.tokenizer.get_added_tokens_decoder().items())
        self.tokenizer.add_tokens([token for _, token in tokens if traits(token) not in own])
        if (processor := self.described("post_processor")) and _omits_text(processor):
            self.tokenizer.post_processor = effective.tokenizer.post_processor


def _omits_text(processor: Any) -> bool:
    def sequences(template: str) -> set[str]:
        return {piece["Sequence"]["id"] for piece in processor[template] if "Sequence" in piece}

    if processor["type"] == "TemplateProcessing":
        return sequences("single") != {"A"} or sequences("pair") != {"A", "B"}
    return any(map(_omits_text, processor.get("processors", ())))
