"""The format's post-processors, run once on placeholders to give a template.

The reference passes a list of encodings from one processor to the next, and joins them at the
end. It handles an overflow window less thoroughly than a first one, so those get their own run.
"""

from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import NamedTuple

from app.engine.sequences import members_of
from app.errors import RequestError
from app.spec import post_processors as spec

NONE = -1  # in a column, stands for null


@dataclass(frozen=True)
class Part:
    """One of the input's sequences, or a special token."""

    sequence: int = NONE
    type_id: int = 0
    id: int = NONE
    token: str = ""
    masked: bool = False  # in the special tokens' mask


class Trim(NamedTuple):
    """One trimming of a sequence's offsets."""

    spares_space: bool  # a single leading space at offset 0
    spares_first: int  # bit i: the same on sequence i's first token, wherever it starts


@dataclass(frozen=True)
class Group:
    """One of the reference's encodings."""

    parts: list[Part]
    overflows: bool = False
    ranges: dict[int, range] = field(default_factory=dict)  # sequence id -> parts
    trims: tuple[Trim, ...] = ()

    def typed(self, type_id: int) -> "Group":
        if self.overflows:
            return self
        return replace(self, parts=[replace(part, type_id=type_id) for part in self.parts])

    def numbered(self, sequence_id: int) -> "Group":
        if self.overflows:
            return self
        return replace(self, ranges=self.ranges | {sequence_id: range(len(self.parts))})

    def framed(self, before: list[Part], after: Part, sequence_id: int) -> "Group":
        inside = range(len(before), len(before) + len(self.parts))
        unmasked = [replace(part, masked=False) for part in self.parts]
        return replace(self, parts=[*before, *unmasked, after], ranges={sequence_id: inside})


def post_process(processor: object, overflows: list[bool], specials: bool) -> list[Group]:
    """`overflows` says, for each of the input's sequences, whether it is an overflow window."""
    groups = [Group([Part(index, index)], flag) for index, flag in enumerate(overflows)]
    if processor is None:
        return _numbered(groups) if len(groups) > 1 else groups
    # This once, overflow windows are numbered too.
    groups = [replace(group, ranges={index: range(1)}) for index, group in enumerate(groups)]
    for member in members_of(processor):
        groups = _process(member, groups, specials)
    return groups


@singledispatch
def _process(processor: spec.PostProcessor, groups: list[Group], specials: bool) -> list[Group]:
    raise NotImplementedError(type(processor))


@_process.register
def _byte_level(processor: spec.ByteLevel, groups: list[Group], specials: bool) -> list[Group]:
    return _numbered(_trimmed(processor, groups))


@_process.register
def _bert(processor: spec.BertProcessing, groups: list[Group], specials: bool) -> list[Group]:
    if not specials:
        return groups
    first, *others = groups
    return [
        first.framed([_special(*processor.cls, 0)], _special(*processor.sep, 0), 0),
        *(other.framed([], _special(*processor.sep, 1), 1) for other in others),
    ]


@_process.register
def _roberta(processor: spec.RobertaProcessing, groups: list[Group], specials: bool) -> list[Group]:
    groups = [group.typed(0) for group in _trimmed(processor, groups)]
    if not specials:
        return groups
    cls, sep = _special(*processor.cls, 0), _special(*processor.sep, 0)
    first, *others = (
        replace(group, parts=[replace(part, type_id=0) for part in group.parts]) for group in groups
    )
    return [first.framed([cls], sep, 0), *(other.framed([sep], sep, 1) for other in others)]


@_process.register
def _template(
    processor: spec.TemplateProcessing, groups: list[Group], specials: bool
) -> list[Group]:
    if len(groups) > 2:
        raise RequestError(
            "This tokenizer's post-processors hand a template more than two parts, which it "
            "cannot take. Merge them into one TemplateProcessing."
        )
    result = []
    for piece in processor.pair if len(groups) == 2 else processor.single:
        if piece.Sequence:
            index = "AB".index(piece.Sequence.id)
            result.append(groups[index].typed(piece.Sequence.type_id).numbered(index))
        elif piece.SpecialToken and specials:
            special = processor.special_tokens[piece.SpecialToken.id]
            tokens = zip(special.tokens, special.ids, strict=True)
            result.append(Group([_special(*token, piece.SpecialToken.type_id) for token in tokens]))
    return result


def _numbered(groups: list[Group]) -> list[Group]:
    return [group.numbered(index) for index, group in enumerate(groups)]


def _special(token: str, id: int, type_id: int) -> Part:
    return Part(NONE, type_id, id, token, masked=True)


def _trimmed(
    processor: spec.ByteLevel | spec.RobertaProcessing, groups: list[Group]
) -> list[Group]:
    if not processor.trim_offsets:
        return groups
    spares = processor.add_prefix_space
    unframed = {part.sequence for group in groups for part in group.parts[:1]} - {NONE}
    trim = Trim(spares, sum(spares << sequence for sequence in unframed))
    return [replace(group, trims=(*group.trims, trim)) for group in groups]
