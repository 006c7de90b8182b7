"""tokenserve.toml: what a folder's owner may choose that the format cannot say."""

import tomllib
from typing import Literal

from pydantic import BaseModel

from app.errors import ConfigError
from app.registry.files import OPTIONS, Files
from app.spec import decoders, models
from app.spec.patterns import Pattern
from app.spec.reading import validate
from app.spec.tokenizer import TokenizerSpec


class _Options(BaseModel, extra="forbid"):
    vocabulary: Literal["bytes"] | None = None


def with_options(spec: TokenizerSpec, files: Files) -> TokenizerSpec:
    if OPTIONS not in files:
        return spec
    text = files.text(OPTIONS)
    with files.blame(OPTIONS):
        try:
            options = validate(_Options, tomllib.loads(text), files.notes)
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"not valid TOML: {error}") from None
        if options.vocabulary is None:
            return spec
        if spec.model.vocab:
            files.notes.append(f'{OPTIONS}: "vocabulary" is ignored, as the tokenizer has one')
            return spec
        files.notes.append(f"{OPTIONS}: text is encoded as bytes, one token each")
        return _with_byte_vocabulary(spec)


def _with_byte_vocabulary(spec: TokenizerSpec) -> TokenizerSpec:
    """The tokens <0x00> to <0xFF> follow the declared ones."""
    declared = {token.content: token.id for token in spec.added_tokens}
    spellings = [f"<0x{byte:02X}>" for byte in range(256)]
    if clash := next((text for text in spellings if text in declared), None):
        raise ConfigError(f"{clash} is an added token, so it cannot also stand for a byte")
    first = max(declared.values(), default=-1) + 1
    vocab = declared | {text: id for id, text in enumerate(spellings, first)}
    model = validate(models.BPE, {"vocab": vocab, "byte_fallback": True}, [])
    steps = [decoders.ByteFallback(), *_for_whole_text(spec.decoder)]
    return spec.model_copy(update={"model": model, "decoder": decoders.Sequence(decoders=steps)})


def _for_whole_text(decoder: decoders.Decoder | None) -> list[decoders.Decoder]:
    """A run of bytes decodes as one token, and Metaspace drops every space of its first token."""
    match decoder:
        case None:
            return []
        case decoders.Sequence():
            return [step for member in decoder.decoders for step in _for_whole_text(member)]
        case decoders.Metaspace() if decoder.prepend_scheme != "never":
            spaces = decoders.Replace(pattern=Pattern(String=decoder.replacement), content=" ")
            return [spaces, decoders.Fuse(), decoders.Strip(content=" ", start=1)]
    return [decoder]
