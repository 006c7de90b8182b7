"""The format's decoders, which turn tokens back into text."""

from typing import Annotated, Literal

from pydantic import Discriminator

from app.spec import pre_tokenizers
from app.spec.base import Character, Limit, Spec, assumed, recognised
from app.spec.patterns import Pattern


class ByteLevel(Spec):
    type: Literal["ByteLevel"] = "ByteLevel"
    # The format requires these, though they do not affect decoding.
    add_prefix_space: bool = assumed(True)
    trim_offsets: bool = assumed(True)
    use_regex: bool = True


class ByteFallback(Spec):
    type: Literal["ByteFallback"] = "ByteFallback"


class Metaspace(pre_tokenizers.Metaspace):
    pass


class WordPiece(Spec):
    type: Literal["WordPiece"] = "WordPiece"
    prefix: str = assumed("##")
    cleanup: bool = assumed(True)


class BPEDecoder(Spec):
    type: Literal["BPEDecoder"] = "BPEDecoder"
    suffix: str = assumed("</w>")


class CTC(Spec):
    type: Literal["CTC"] = "CTC"
    pad_token: str
    word_delimiter_token: str
    cleanup: bool = assumed(True)


class Strip(Spec):
    type: Literal["Strip"] = "Strip"
    content: Character
    start: Limit = assumed(0)
    stop: Limit = assumed(0)


class Replace(Spec):
    type: Literal["Replace"] = "Replace"
    pattern: Pattern
    content: str


class Fuse(Spec):
    type: Literal["Fuse"] = "Fuse"


class Sequence(Spec):
    type: Literal["Sequence"] = "Sequence"
    decoders: list["Decoder"]


_Any = (
    ByteLevel | ByteFallback | Metaspace | WordPiece | BPEDecoder | CTC | Strip | Replace | Fuse
    | Sequence
)  # fmt: skip
_SHAPES = {
    "BPEDecoder": {"suffix"},
    "WordPiece": {"prefix", "cleanup"},
    "CTC": {"pad_token", "word_delimiter_token", "cleanup"},
    "Replace": {"pattern", "content"},
    "Strip": {"content", "start", "stop"},
}
Decoder = Annotated[_Any, Discriminator("type"), recognised(_Any, _SHAPES)]
