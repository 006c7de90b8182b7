"""The format's pre-tokenizers, which split text into words."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, ValidationInfo

from app.spec.base import Character, Count, Json, Spec, any_spelling, assumed, note, recognised
from app.spec.patterns import Pattern

Behavior = Literal["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
PrependScheme = Literal["always", "first", "never"]


class ByteLevel(Spec):
    type: Literal["ByteLevel"] = "ByteLevel"
    add_prefix_space: bool
    trim_offsets: bool = assumed(True)  # only the post-processor's has an effect
    use_regex: bool = True


class Metaspace(Spec):
    type: Literal["Metaspace"] = "Metaspace"
    replacement: Character = assumed("▁")
    prepend_scheme: Annotated[PrependScheme, any_spelling(PrependScheme)] = "always"
    split: bool = True

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        if fields.get("add_prefix_space") is False:
            if "prepend_scheme" not in fields:
                note(info, 'Metaspace: "add_prefix_space": false is read as the scheme "never"')
            if fields.setdefault("prepend_scheme", "never") != "never":
                raise ValueError('"add_prefix_space" contradicts "prepend_scheme"; remove one')
        if fields.get("split") is None:
            fields["split"] = True
        return fields


class Split(Spec):
    type: Literal["Split"] = "Split"
    pattern: Pattern
    behavior: Annotated[Behavior, any_spelling(Behavior)]
    invert: bool = assumed(False)


class Whitespace(Spec):
    type: Literal["Whitespace"] = "Whitespace"


class WhitespaceSplit(Spec):
    type: Literal["WhitespaceSplit"] = "WhitespaceSplit"


class Punctuation(Spec):
    type: Literal["Punctuation"] = "Punctuation"
    behavior: Annotated[Behavior, any_spelling(Behavior)] = "Isolated"


class BertPreTokenizer(Spec):
    type: Literal["BertPreTokenizer"] = "BertPreTokenizer"


class Digits(Spec):
    type: Literal["Digits"] = "Digits"
    individual_digits: bool = assumed(False)


class CharDelimiterSplit(Spec):
    type: Literal["CharDelimiterSplit"] = "CharDelimiterSplit"
    delimiter: Character


class FixedLength(Spec):
    type: Literal["FixedLength"] = "FixedLength"
    length: Annotated[Count, Field(gt=0)] = 5


class UnicodeScripts(Spec):
    type: Literal["UnicodeScripts"] = "UnicodeScripts"


class Sequence(Spec):
    type: Literal["Sequence"] = "Sequence"
    pretokenizers: list["PreTokenizer"]


_Any = (
    ByteLevel | Metaspace | Split | Whitespace | WhitespaceSplit | Punctuation | BertPreTokenizer
    | Digits | CharDelimiterSplit | FixedLength | UnicodeScripts | Sequence
)  # fmt: skip
PreTokenizer = Annotated[_Any, Discriminator("type"), recognised(_Any)]
