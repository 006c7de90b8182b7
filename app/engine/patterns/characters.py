r"""The syntax for characters and sets of them: `\n`, `\x{e9}`, `\d`, `\p{Han}`, `[a-z&&[^x]]`."""

from functools import reduce
from operator import and_

from app.engine.patterns.reader import Reader
from app.engine.patterns.tree import ANY, union
from app.engine.unicode import CharSet, regex_property
from app.engine.unicode.charset import CODE_POINTS

_CONTROLS = dict(zip("tnvfrabe", b"\t\n\v\f\r\a\b\x1b", strict=True))
_SHORTHANDS = {"w": "word", "d": "digit", "s": "space", "h": "xdigit"}
_POSIX = {
    *("alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph"),
    *("lower", "print", "punct", "space", "upper", "word", "xdigit"),
}
_ASCII = CharSet.between(0, 0x7F)
# Each of these options confines some classes to ASCII.
_CONFINED = {"W": {"word"}, "D": {"digit"}, "S": {"space"}, "P": _POSIX}
# Outside brackets, Oniguruma looks Latin-1 up in an older table.
_LATIN_1_NUMBERS = CharSet.of("²³¹¼½¾")

_CODE_POINT = r"\\x\{([0-9a-fA-F]{1,8})\}|\\u([0-9a-fA-F]{4})|\\o\{([0-7]{1,11})\}"
_BYTE = r"\\x(?!\{|\Z)([0-9a-fA-F]{0,2})|\\([0-7]{1,3})"
_STRAY_BYTE = r"\\x[89abAB][0-9a-fA-F]|\\2[0-7]{2}"
_RANGE_DASH = r"-(?!\]|&&|\Z)"


def posix_set(name: str, options: str, *, bracketed: bool) -> CharSet:
    chars = regex_property("posixpunct" if name == "punct" else name) or CharSet()
    if any(name in _CONFINED.get(option, ()) for option in options):
        return chars & _ASCII
    return chars | _LATIN_1_NUMBERS if name == "word" and not bracketed else chars


def read_set_escape(reader: Reader, options: str, *, bracketed: bool) -> CharSet | None:
    if found := reader.take(r"\\([wdshWDSH])"):
        chars = posix_set(_SHORTHANDS[found[1].lower()], options, bracketed=bracketed)
        return ~chars if found[1].isupper() else chars
    if found := reader.take(r"\\([pP])\{(\^?)"):
        chars = _read_property(reader, options, bracketed=bracketed)
        return ~chars if (found[1] == "P") != bool(found[2]) else chars
    return None


def _read_property(reader: Reader, options: str, *, bracketed: bool) -> CharSet:
    name = reader.expect(r"([^}]*)\}", "a `}` is missing")[1]
    if (chars := regex_property(name)) is None:
        raise reader.error(f"there is no character property called {name!r}")
    name = "".join(filter(str.isalnum, name)).lower()
    if name == "posixpunct" or (name in _POSIX and name != "punct"):
        return posix_set(name.removeprefix("posix"), options, bracketed=bracketed)
    return chars


def read_char(reader: Reader) -> int:
    """One character, plain or escaped. Its number may lie beyond Unicode."""
    if found := reader.take(_CODE_POINT):
        return int(found[3], 8) if found[3] else int(found[1] or found[2], 16)
    if reader.sees(_BYTE):
        return _read_bytes(reader)
    if reader.take(r"\\x\{[0-9a-fA-F]|\\o\{[0-9]|\\u."):
        raise reader.error(r"write one code point per escape, as `\x{e9}` or `\u00e9`")
    if found := reader.take(r"\\(c|C-|M-)"):
        char = _read_simple_char(reader)
        return char & 0xFF | 0x80 if found[1] == "M-" else 0x7F if char == ord("?") else char & 0x9F
    return _read_simple_char(reader)


def _read_simple_char(reader: Reader) -> int:
    if reader.sees(r"\\[cCM]"):
        raise reader.unsupported("this form of control or meta escape")
    found = reader.expect(r"\\(.)|[^\\]", "it ends in the middle of an escape")
    return _CONTROLS.get(found[1], ord(found[0][-1]))


def _read_bytes(reader: Reader) -> int:
    r"""Escapes such as `\xC3\xA9` spell out UTF-8."""
    encoded = bytearray()
    while found := reader.take(_BYTE):
        encoded.append(int(found[2], 8) & 0xFF if found[2] else int(found[1] or "0", 16))
        if (char := encoded.decode(errors="ignore")).encode() == encoded:
            return ord(char)
        if len(encoded) == 4:
            break
    raise reader.error(r"byte escapes must spell valid UTF-8; write a code point as `\x{e9}`")


def read_brackets(reader: Reader, options: str, depth: int) -> tuple[CharSet, bool]:
    """After a `[`: the characters listed, and whether the set is negated."""
    negated = bool(reader.take(r"\^"))
    operands = [[_read_member(reader, options, depth)] if reader.sees(r"\]") else []]
    while not reader.take(r"\]"):
        if reader.take("&&"):
            operands.append([])
        else:
            operands[-1].append(_read_member(reader, options, depth))
    return reduce(and_, map(union, operands), ANY), negated


def _read_member(reader: Reader, options: str, depth: int) -> CharSet:
    if reader.sees(r"\Z"):
        raise reader.error("a `]` is missing")
    if (chars := _read_class(reader, options)) is not None:
        if reader.sees(_RANGE_DASH):
            raise reader.error("a range starts with a class; escape the `-`")
        return chars
    if not reader.take(r"\["):
        return _read_range(reader, options)
    chars, negated = read_brackets(reader, options, reader.deeper(depth))
    chars = ~chars if negated else chars
    return chars | CharSet.of("-") if reader.take("-") else chars


def _read_class(reader: Reader, options: str) -> CharSet | None:
    if not (found := reader.take(r"\[:(\^?)([^\W\d_]+):\]")):
        return read_set_escape(reader, options, bracketed=True)
    if found[2] not in _POSIX:
        raise reader.error(f"there is no POSIX class called {found[2]!r}")
    chars = posix_set(found[2], options, bracketed=True)
    return ~chars if found[1] else chars


def _read_range(reader: Reader, options: str) -> CharSet:
    # To Oniguruma `[\x7f-\x9f]` is a range of bytes, and no character starts with those past ASCII.
    if reader.take(rf"(?:{_STRAY_BYTE})(?:-(?:{_STRAY_BYTE}))?(?!{_RANGE_DASH})"):
        return CharSet()
    first = last = read_char(reader)
    if reader.take(_RANGE_DASH):
        if reader.sees(r"\[") or _read_class(reader, options) is not None:
            raise reader.error("a range ends with a class; escape the `-`")
        last = 0x7F if reader.take(_STRAY_BYTE) else read_char(reader)
        if last < first:
            raise reader.error("a range ends before it starts")
    return char_range(first, last)


def char_range(first: int, last: int) -> CharSet:
    return CharSet.between(first, min(last, CODE_POINTS - 1))
