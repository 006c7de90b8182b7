"""Reading and writing code points in a buffer that is known to be valid UTF-8."""

from app.engine.kernels.compiler import Bytes, inline
from app.engine.kernels.machine import bytes_above, load_word, low_bits, unsigned

ASCII_END = 0x80
MAX_CHAR_BYTES = 4
_PAYLOAD = 0x3F  # the six bits that a continuation byte carries
UNUSED_LEAD = 0xC0  # only the first byte of a character is greater
_HIGH_BITS = ~0x7F7F7F7F7F7F7F7F


@inline
def is_continuation(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@inline
def is_ascii_word(text: Bytes, at: int) -> bool:
    return not load_word(text, at) & _HIGH_BITS


@inline
def wide_chars(text: Bytes, at: int, end: int) -> int:
    """A bit for each of the next bytes, short of `end`, that starts a character beyond ASCII."""
    return marked_above(UNUSED_LEAD, text, at, end)


@inline
def marked_above(limit: int, text: Bytes, at: int, end: int) -> int:
    marked: int = bytes_above(text, at, limit) & low_bits(end - at)
    return marked


@inline
def read_char(text: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts at `at`, and where the next one starts."""
    lead = text[unsigned(at)] + 0
    if lead < ASCII_END:
        return lead, at + 1
    tail = text[unsigned(at + 1)] & _PAYLOAD
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | tail, at + 2
    tail = tail << 6 | text[unsigned(at + 2)] & _PAYLOAD
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | tail, at + 3
    return (lead & 0x07) << 18 | tail << 6 | text[unsigned(at + 3)] & _PAYLOAD, at + 4


@inline
def read_unit(text: Bytes, at: int, bytewise: bool) -> tuple[int, int]:
    """A byte or a code point, for the tables that can be built over either."""
    if bytewise:
        return text[unsigned(at)] + 0, at + 1
    return read_char(text, at)


@inline
def read_char_before(text: Bytes, at: int) -> tuple[int, int]:
    """The code point that ends at `at`, and where it starts."""
    at -= 1
    while is_continuation(text[at]):
        at -= 1
    return read_char(text, at)[0], at


@inline
def char_size(char: int) -> int:
    return 1 + (char >= ASCII_END) + (char >= 0x800) + (char >= 0x10000)


@inline
def write_char(text: Bytes, at: int, char: int) -> int:
    """Write one code point and return where the next one starts."""
    if char < ASCII_END:
        text[at] = char
        return at + 1
    size = char_size(char)
    for index in range(size - 1, 0, -1):
        text[at + index] = 0x80 | char & _PAYLOAD
        char >>= 6
    text[at] = (0xF00 >> size) & 0xFF | char
    return at + size


@inline
def count_chars(text: Bytes, start: int, end: int) -> int:
    count = 0
    for at in range(start, end):
        count += not is_continuation(text[unsigned(at)])
    return count


@inline
def is_utf8(text: Bytes, start: int, end: int) -> bool:
    """For the one kind of buffer that is not known to be."""
    while start < end:
        char, following = read_char(text, start)
        if not (text[start] < ASCII_END or 0xC0 <= text[start] < 0xF8) or following > end:
            return False
        if count_chars(text, start, following) != 1 or char_size(char) != following - start:
            return False
        if 0xD800 <= char < 0xE000 or char > 0x10FFFF:
            return False
        start = following
    return True
