"""The format nests its components in Sequences; the engine takes them flat."""

from collections.abc import Iterator
from typing import Any

from app.spec import decoders, normalizers, post_processors, pre_tokenizers


def members_of(component: object) -> Iterator[Any]:
    match component:
        case (
            normalizers.Sequence(normalizers=members)
            | pre_tokenizers.Sequence(pretokenizers=members)
            | post_processors.Sequence(processors=members)
            | decoders.Sequence(decoders=members)
        ):
            for member in members:
                yield from members_of(member)
        case None:
            return
        case _:
            yield component
