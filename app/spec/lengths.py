"""The truncation and padding that a file stores. They apply only when a request asks."""

from typing import Annotated, Literal

from app.spec.base import Count, Limit, OneOf, Spec, TokenId, any_spelling, assumed
from app.spec.post_processors import TypeId

Direction = Literal["Left", "Right"]
Strategy = Literal["LongestFirst", "OnlyFirst", "OnlySecond"]


class Truncation(Spec):
    direction: Annotated[Direction, any_spelling(Direction)] = "Right"
    max_length: Limit
    strategy: Annotated[Strategy, any_spelling(Strategy)] = assumed("LongestFirst")
    stride: Limit = assumed(0)


class FixedLength(OneOf):
    Fixed: Count


class Padding(Spec):
    strategy: Literal["BatchLongest"] | FixedLength
    direction: Annotated[Direction, any_spelling(Direction)] = assumed("Right")
    pad_to_multiple_of: Count | None = None
    pad_id: TokenId
    pad_type_id: TypeId = assumed(0)
    pad_token: str

    @property
    def length(self) -> int | None:
        """None pads to the longest in the batch."""
        return self.strategy.Fixed if isinstance(self.strategy, FixedLength) else None
