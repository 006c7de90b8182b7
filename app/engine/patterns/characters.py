r"""The syntax for characters and sets of them: `\n`, `\x{e9}`, `\d`, `\p{Han}`, `[a-z&&[^x]]`."""

from functools import reduce
from operator import and_

from app.engine.patterns.reader import Reader
from app.engine.patterns.tree import ANY
from app.engine.unicode import CharSet, regex_property
from app.engine.unicode.charset import CODE_POINTS

MAX_DEPTH = 50

_CONTROLS = dict(zip("tnvfrabe", b"\t\n\v\f\r\a\b\x1b", strict=True))
_SHORTHANDS = {"w": "word", "d": "digit", "s": "space", "h": "xdigit"}
_POSIX_NAMES = "alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit"
_ASCII = CharSet.between(0, 0x7F)
_ASCII_OPTIONS = {"word": "WP", "digit": "DP", "space": "SP"}
_LATIN_1_NUMBERS = CharSet.of("²³¹¼½¾")
_BYTE = r"\\x([0-9a-fA-F]{1,2})|\\([0-7]{1,3})"


def named_set(reader: Reader, name: str, options: str, *, bracketed: bool) -> CharSet:
    """A POSIX class. The options W, D, S and P confine it to ASCII."""
    chars = _property(reader, "posixpunct" if name == "punct" else name)
    if set(options) & set(_ASCII_OPTIONS.get(name, "P")):
        return chars & _ASCII
    # Outside brackets Oniguruma has a table of its own for Latin-1.
    return chars | _LATIN_1_NUMBERS if name == "word" and not bracketed else chars


def _property(reader: Reader, name: str) -> CharSet:
    if (chars := regex_property(name)) is None:
        raise reader.error(f"there is no character property called {name!r}")
    return chars


def read_set_escape(reader: Reader, options: str, *, bracketed: bool) -> CharSet | None:
    if found := reader.take(r"\\([wdshWDSH])"):
        chars = named_set(reader, _SHORTHANDS[found[1].lower()], options, bracketed=bracketed)
        return ~chars if found[1].isupper() else chars
    if found := reader.take(r"\\([pP])\{(\^?)"):
        chars = _property(reader, reader.expect(r"([^}]*)\}", "a `}` is missing")[1])
        return ~chars if (found[1] == "P") != bool(found[2]) else chars
    return None


def read_char(reader: Reader) -> int:
    """One character, plain or escaped."""
    if found := reader.take(r"[^\\]"):
        return ord(found[0])
    if found := reader.take(r"\\x\{([0-9a-fA-F]{1,8})\}|\\u([0-9a-fA-F]{4})|\\o\{([0-7]{1,11})\}"):
        char = int(found[3], 8) if found[3] else int(found[1] or found[2], 16)
        if char >= CODE_POINTS:
            raise reader.unsupported("a code point beyond U+10FFFF")
        return char
    if reader.sees(_BYTE):
        return _read_bytes(reader)
    if found := reader.take(r"\\(?:c|C-)([^\\])"):
        return 0x7F if found[1] == "?" else ord(found[1]) & 0x9F
    if found := reader.take(r"\\[cCMux]|\\o\{[0-9]"):
        raise reader.unsupported(f"this form of `{found[0][:2]}`")
    escaped = reader.expect(r"\\(.)", "it ends in a backslash")[1]
    return _CONTROLS.get(escaped, ord(escaped))


def _read_bytes(reader: Reader) -> int:
    r"""Escapes such as `\xC3\xA9` spell out UTF-8."""
    encoded = bytearray()
    while found := reader.take(_BYTE):
        byte = int(found[1], 16) if found[1] else int(found[2], 8)
        if byte > 0xFF:
            break
        encoded.append(byte)
        if char := encoded.decode(errors="ignore"):
            if char.encode() != encoded:
                break
            return ord(char)
    raise reader.error(r"byte escapes must spell valid UTF-8; write a code point as `\x{e9}`")


def read_brackets(reader: Reader, options: str, depth: int = 0) -> tuple[CharSet, bool]:
    """After a `[`: the characters listed, and whether the set is negated."""
    if depth > MAX_DEPTH:
        raise reader.error(f"brackets nest more than {MAX_DEPTH} deep")
    negated = bool(reader.take(r"\^"))
    operands = [_read_members(reader, options, depth, first=True)]
    while reader.take("&&"):
        operands.append(_read_members(reader, options, depth, first=False))
    reader.expect(r"\]", "a `]` is missing")
    return reduce(and_, operands, ANY), negated


def _read_members(reader: Reader, options: str, depth: int, *, first: bool) -> CharSet:
    ranges: list[tuple[int, int]] = []
    while not reader.sees(r"&&|\Z" if first else r"&&|\Z|\]"):
        first = False
        if (chars := _read_class(reader, options)) is not None:
            if reader.sees(r"-(?!\]|&&)"):
                raise reader.error("a range starts with a class; escape the `-`")
            ranges += chars.ranges
        elif reader.take(r"\["):
            chars, negated = read_brackets(reader, options, depth + 1)
            ranges += (~chars if negated else chars).ranges
        else:
            ranges.append(_read_range(reader, options))
    return CharSet.covering(ranges)


def _read_class(reader: Reader, options: str) -> CharSet | None:
    if found := reader.take(rf"\[:(\^?)({_POSIX_NAMES}):\]"):
        chars = named_set(reader, found[2], options, bracketed=True)
        return ~chars if found[1] else chars
    return read_set_escape(reader, options, bracketed=True)


def _read_range(reader: Reader, options: str) -> tuple[int, int]:
    first = read_char(reader)
    if not reader.take(r"-(?!\]|&&|\Z)"):
        return first, first
    if reader.sees(r"\[") or _read_class(reader, options) is not None:
        raise reader.error("a range ends with a class; escape the `-`")
    last = read_char(reader)
    if last < first:
        raise reader.error("a range ends before it starts")
    return first, last
