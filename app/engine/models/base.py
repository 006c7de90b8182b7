"""What a model is given, and where it writes."""

from typing import NamedTuple, Protocol

from app.engine.kernels.compiler import Bytes, IntRows, Ints, inline
from app.engine.kernels.machine import unsigned

# The id that a model gives to text for which it has no token, not even an unknown one.
UNENCODABLE = -1


class Words(NamedTuple):
    """Pieces of a batch, none of them empty or an added token."""

    text: Bytes
    pieces: IntRows
    size: int  # their bytes in all


class Output(NamedTuple):
    """Word i's tokens lie from bounds[i] to bounds[i + 1]. The model is given bounds[0]."""

    ids: Ints
    spans: IntRows  # in bytes from the start of the word
    bounds: Ints


class Model(Protocol):
    @property
    def tokens_per_byte(self) -> int:
        """The most that any word can need."""

    def encode(self, words: Words, out: Output) -> None: ...


@inline
def put_token(out: Output, at: int, token: int, start: int, end: int) -> int:
    """Write one token and return where the next one goes."""
    row = unsigned(at)
    out.ids[row], out.spans[row, 0], out.spans[row, 1] = token, start, end
    return at + 1


def byte_token_ids(vocab: dict[str, int]) -> list[int]:
    """For byte fallback: each byte's token, or UNENCODABLE."""
    return [vocab.get(f"<0x{byte:02X}>", UNENCODABLE) for byte in range(256)]


@inline
def has_byte_tokens(byte_ids: Ints, text: Bytes, start: int, end: int) -> bool:
    while start < end and byte_ids[text[start]] != UNENCODABLE:
        start += 1
    return start == end
