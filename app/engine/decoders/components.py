"""Each decoder of the format, as the steps that carry it out."""

from functools import singledispatch

from app.engine.batch import Stage
from app.engine.decoders.byte_fallback import join_bytes
from app.engine.decoders.byte_level import unspell_bytes
from app.engine.decoders.steps import (
    FIRSTS,
    LASTS,
    NOT_FIRSTS,
    NOT_LASTS,
    EachToken,
    drop_empty,
    drop_repeats,
    fuse,
    mend,
)
from app.engine.normalizers import edits
from app.engine.patterns import pattern_of, regex_pattern, tree_pattern
from app.engine.patterns.tree import TEXT_START, sequence, spelling
from app.engine.unicode import CharSet
from app.spec import decoders as spec

_TIDIED = [" .", " ?", " !", " ,", " ' ", " n't", " 'm", " do not", " 's", " 've", " 're"]
# In order, what WordPiece's `cleanup` replaces.
CLEANUP = {spaced: spaced.strip() for spaced in _TIDIED} | {" do not": " don't"}


@singledispatch
def decoder_steps(decoder: spec.Decoder) -> list[Stage]:
    raise NotImplementedError(type(decoder))


def join_by_spaces() -> list[Stage]:
    """What happens when there is no decoder."""
    return [EachToken([edits.prepend(" ", edits.EVERY_PIECE)], NOT_FIRSTS)]


@decoder_steps.register
def _byte_level(_: spec.ByteLevel) -> list[Stage]:
    return [EachToken([unspell_bytes]), fuse, mend]


@decoder_steps.register
def _byte_fallback(_: spec.ByteFallback) -> list[Stage]:
    return [join_bytes]


@decoder_steps.register
def _fuse(_: spec.Fuse) -> list[Stage]:
    return [fuse]


@decoder_steps.register
def _metaspace(decoder: spec.Metaspace) -> list[Stage]:
    to_spaces = EachToken([edits.replace_text(decoder.replacement, " ")])
    if decoder.prepend_scheme == "never":
        return [to_spaces]
    return [EachToken([edits.replace_text(decoder.replacement, "")], FIRSTS), to_spaces]


@decoder_steps.register
def _word_piece(decoder: spec.WordPiece) -> list[Stage]:
    prefix = sequence([TEXT_START, spelling(f" {decoder.prefix}")])
    unprefix = edits.replace(tree_pattern(prefix), "")
    cleanup = _cleanup() if decoder.cleanup else []
    return [*join_by_spaces(), EachToken([unprefix], NOT_FIRSTS), EachToken(cleanup)]


@decoder_steps.register
def _bpe(decoder: spec.BPEDecoder) -> list[Stage]:
    return [
        EachToken(_to_space(decoder.suffix), NOT_LASTS),
        EachToken([edits.replace_text(decoder.suffix, "")], LASTS),
    ]


@decoder_steps.register
def _ctc(decoder: spec.CTC) -> list[Stage]:
    stages: list[Stage] = [edits.replace_text(decoder.pad_token, "")]
    if decoder.cleanup:
        stages += [*_cleanup(), *_to_space(decoder.word_delimiter_token)]
    return [drop_repeats, *stages, drop_empty]


@decoder_steps.register
def _strip(decoder: spec.Strip) -> list[Stage]:
    members = edits.membership(CharSet.of(decoder.content))
    return [EachToken([edits.Strip(members, decoder.start, decoder.stop)])]


@decoder_steps.register
def _replace(decoder: spec.Replace) -> list[Stage]:
    return [EachToken([edits.replace(pattern_of(decoder.pattern), decoder.content)])]


def _to_space(mark: str) -> list[Stage]:
    """An empty mark is found around every character, and once in an empty token."""
    if mark:
        return [edits.replace_text(mark, " ")]
    return [edits.replace(regex_pattern(r"(?!\A)"), " "), edits.prepend(" ", edits.EVERY_PIECE)]


def _cleanup() -> list[Stage]:
    return [edits.replace_text(old, new) for old, new in CLEANUP.items()]
