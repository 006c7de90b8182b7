"""Rewrites a pattern in the syntax of Rust's fancy-regex, which format 2.0 allows, for Oniguruma.

The two agree on most things. Each difference is either translated exactly or refused.
"""

import re

_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D}"
_W = f"[{_WORD}]"
_ESCAPES = {r"\w": _W, r"\W": f"[^{_WORD}]"}
_ANCHORS = {
    "^": r"\A",
    "$": r"\z",
    r"\b": f"(?:(?<={_W})(?!{_W})|(?<!{_W})(?={_W}))",
    r"\B": f"(?:(?<={_W})(?={_W})|(?<!{_W})(?!{_W}))",
}

_TOKEN = re.compile(
    r"""
      \\[pPxu]\{[^}]*\} | \\[pP]. | \\x.. | \\u.... | \\.
    | \[:\^?\w+:\] | \[\^?\]? | -- | ~~
    | \(\?P?<\w+> | \(\?<?[=!>] | \(\?[\w-]*[:)]
    | \{(?:\d+,?\d*|,\d+)\}[+?]? | .
    """,
    re.VERBOSE | re.DOTALL,
)
_REFUSED = re.compile(r"\\[<>ZU]|\\[pP]\{.*[=:].*|\[:.*|\(\?[is-]*[a-hj-rt-zA-Z][\w-]*[:)]")
# Under (?i), Oniguruma alone lets these match a ligature or ß.
_FOLDS_TO_ONE = re.compile(r"\(\?s?i.*(?i:ss|st|ff|fi|fl|ß)")


def to_oniguruma(source: str) -> str:
    if found := _FOLDS_TO_ONE.search(re.sub(r"\\.", "-", source)):
        raise _refusal(found[0])
    out: list[str] = []
    open_at: list[int] = []  # where in `out` each unclosed group or class starts
    atom = 0  # and where the thing that a quantifier would repeat does
    for token in _TOKEN.findall(source):
        in_class = bool(open_at) and out[open_at[-1]].startswith("[")
        if _REFUSED.fullmatch(token) or (in_class and token in ("--", "~~")):
            raise _refusal(token)
        if token[0] == "{" and len(token) > 1 and not in_class:
            out[atom:] = [_repeat("".join(out[atom:]), token)]
            continue
        atom = len(out)
        if token[0] == "[" or (token[0] == "(" and token[-1] != ")" and not in_class):
            open_at.append(atom)
        elif open_at and token == ("]" if in_class else ")"):
            atom = open_at.pop()
        out.append(_escape(token) if in_class else _outside_class(token, first=not out))
    return "".join(out)


def _repeat(atom: str, interval: str) -> str:
    if interval.endswith("+"):  # possessive here, where Oniguruma repeats the repetition
        return f"(?>{atom}{interval[:-1]})"
    return atom + (interval if "," in interval else interval.removesuffix("?"))


def _outside_class(token: str, *, first: bool) -> str:
    if token.startswith("(?P<"):
        return token.replace("P", "", 1)
    if re.fullmatch(r"\(\?[is-]+[:)]", token):
        if token.endswith(")") and not first:  # the two give it different scopes
            raise _refusal(token)
        return token.replace("s", "m")
    return _ANCHORS.get(token) or _escape(token)


def _escape(token: str) -> str:
    if re.fullmatch(r"\\[pP]\w", token):
        return f"{token[:2]}{{{token[2]}}}"
    return _ESCAPES.get(token, token.replace(r"\u{", r"\x{"))


def _refusal(construct: str) -> ValueError:
    return ValueError(
        f"{construct} has no exact equivalent outside fancy_regex; "
        'write the pattern for "syntax": "oniguruma"'
    )
