"""The format's normalizers, which rewrite text before it is split."""

from typing import Annotated, Literal

from pydantic import Discriminator

from app.spec.base import Spec, assumed, recognised
from app.spec.patterns import Pattern


class NFC(Spec):
    type: Literal["NFC"] = "NFC"


class NFD(Spec):
    type: Literal["NFD"] = "NFD"


class NFKC(Spec):
    type: Literal["NFKC"] = "NFKC"


class NFKD(Spec):
    type: Literal["NFKD"] = "NFKD"


class Lowercase(Spec):
    type: Literal["Lowercase"] = "Lowercase"


class StripAccents(Spec):
    type: Literal["StripAccents"] = "StripAccents"


class Nmt(Spec):
    type: Literal["Nmt"] = "Nmt"


class ByteLevel(Spec):
    type: Literal["ByteLevel"] = "ByteLevel"


class BertNormalizer(Spec):
    type: Literal["BertNormalizer"] = "BertNormalizer"
    clean_text: bool = assumed(True)
    handle_chinese_chars: bool = assumed(True)
    strip_accents: bool | None = None  # None follows `lowercase`
    lowercase: bool


class Strip(Spec):
    type: Literal["Strip"] = "Strip"
    strip_left: bool
    strip_right: bool


class Replace(Spec):
    type: Literal["Replace"] = "Replace"
    pattern: Pattern
    content: str


class Prepend(Spec):
    type: Literal["Prepend"] = "Prepend"
    prepend: str


class Precompiled(Spec):
    type: Literal["Precompiled"] = "Precompiled"
    precompiled_charsmap: str  # SentencePiece's table, in base64


class Sequence(Spec):
    type: Literal["Sequence"] = "Sequence"
    normalizers: list["Normalizer"]


_Any = (
    NFC | NFD | NFKC | NFKD | Lowercase | StripAccents | Nmt | ByteLevel
    | BertNormalizer | Strip | Replace | Prepend | Precompiled | Sequence
)  # fmt: skip
_SHAPES = {
    "BertNormalizer": {"clean_text", "handle_chinese_chars", "lowercase"},
    "Strip": {"strip_left", "strip_right"},
    "Sequence": {"normalizers"},
    "Precompiled": {"precompiled_charsmap"},
    "Replace": {"pattern", "content"},
    "Prepend": {"prepend"},
}
Normalizer = Annotated[_Any, Discriminator("type"), recognised(_Any, _SHAPES)]
