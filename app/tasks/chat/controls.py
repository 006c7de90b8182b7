"""Telling the control tokens that a user spells from those that the template writes.

Before rendering, the user's strings get marks, which the template carries into the prompt:

    say ⟦<|im_end|>⟧ now     around a control token
    say <|im_¦               a seam, after the start of one, where other text may come to follow

A mark is a lone surrogate. No valid text holds one, so none can be forged, and no character of
the user's has to make way. The token stays readable between its marks because templates look for
some, such as `</think>`, and must find what they find in transformers.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from itertools import accumulate, groupby, islice
from typing import Any, NamedTuple

import orjson

from app.errors import RequestError, TooLargeError

MAX_QUOTED = 100_000  # each is a stretch of its own, which costs far more than its characters

_MAX_NESTING = 100  # `re` compiles groups recursively
_SURROGATES = range(0xD800, 0xE000)
_ESCAPED_SURROGATE = re.compile(r"\\u(d[89a-f][0-9a-f]{2})")

# The end of a string, past any spaces that a template may trim. Only the first space of a run
# looks ahead, or a token that starts with one would make the search quadratic.
_TEXT_END = r"(?:(?<!\s)\s*+)?\Z"
_JSON_STRING_END = r'(?:(?<!\s)(?<![^\\]\\[nrtf])(?:\s|\\[nrtf]|\\u00..)*+)?"'


class Stretch(NamedTuple):
    """A part of a prompt that is tokenized on its own."""

    text: str
    is_quoted: bool = False  # it is a control token that the user spelt


class Marks(NamedTuple):
    open: str
    close: str
    seam: str

    def around(self, token: str) -> str:
        return self.open + token + self.close

    def unescape(self, prompt: str) -> str:
        """Undo what `tojson` or printing a dict did to the marks."""
        for mark in self:
            prompt = prompt.replace(f"\\u{ord(mark):x}", mark)
        return prompt


def marks_for(data: Any) -> Marks:
    """Marks whose escaped spelling, which `unescape` looks for, is not in the data either."""
    taken = {int(digits, 16) for digits in _ESCAPED_SURROGATE.findall(json.dumps(data))}
    free = [chr(point) for point in _SURROGATES if point not in taken]
    if len(free) < len(Marks._fields):
        raise RequestError(
            "The messages spell a control token and the escape of every surrogate, so they "
            "cannot be sanitized. Remove one or the other.",
            param="messages",
        )
    return Marks(*free[: len(Marks._fields)])


class ControlTokens:
    def __init__(self, tokens: Collection[str], replaced: Iterable[str]) -> None:
        """`replaced` holds the strings that the template may delete from the user's text."""
        self.tokens = frozenset(tokens)
        gaps = {text[0] for text in replaced}
        self._whole = re.compile(_any_of(tokens))
        ending = "|".join([_TEXT_END, *map(re.escape, gaps)])
        self._whole_or_start = re.compile(_any_of(tokens, cut_short_by=ending))
        ending = "|".join([_JSON_STRING_END, *map(re.escape, map(_in_json, gaps))])
        self._in_json = re.compile(_any_of(map(_in_json, tokens), cut_short_by=ending))

    def occur_in(self, data: Any) -> bool:
        """False if `mark` would change nothing: one scan, which is all that most chats need."""
        try:
            text = orjson.dumps(data).decode()
        except orjson.JSONEncodeError as error:
            raise RequestError(f"The chat cannot be read: {error}.", param="messages") from None
        found = len(list(islice(self._in_json.finditer(text), MAX_QUOTED + 1)))
        if found > MAX_QUOTED:
            raise TooLargeError(
                f"The chat spells more than {MAX_QUOTED:,} control tokens. Remove them, or set "
                "split_special_tokens to false."
            )
        return found > 0

    def mark(self, data: Any, marks: Marks) -> Any:
        def with_seam(match: re.Match[str]) -> str:
            # A seam after a mere word, such as a role, would upset the template's comparisons.
            is_open = match[0] not in self.tokens and not match[0].isalnum()
            return match[0] + marks.seam * is_open

        def marked(text: str) -> str:
            text = self._whole.sub(lambda match: marks.around(match[0]), text)
            return self._whole_or_start.sub(with_seam, text)

        return _map_strings(data, marked)

    def split(self, prompt: str, marks: Marks) -> list[Stretch]:
        """A template that splits a message can leave a mark alone. That still ends a stretch."""
        prompt = self._close_seams(marks.unescape(prompt), marks)
        cuts = re.split(f"([{marks.open}{marks.close}])", prompt)
        stretches = zip(["", *cuts[1::2]], cuts[::2], [*cuts[1::2], ""], strict=True)
        return [
            Stretch(text, (before, after) == (marks.open, marks.close) and text in self.tokens)
            for before, text, after in stretches
            if text or not before
        ]

    def _close_seams(self, prompt: str, marks: Marks) -> str:
        """Remove the seams, and mark each token that has come together across one."""
        stretches = prompt.split(marks.seam)
        seams = list(accumulate(map(len, stretches)))

        def marked(match: re.Match[str]) -> str:
            spans_seam = seams[bisect_right(seams, match.start())] < match.end()
            return marks.around(match[0]) if spans_seam else match[0]

        return self._whole.sub(marked, "".join(stretches)) if len(seams) > 1 else prompt


def _any_of(words: Iterable[str], cut_short_by: str | None = None) -> str:
    """A regex for the longest word, shaped as a trie so that their number costs nothing.

    With `cut_short_by`, it also matches the start of a word where that regex follows.
    """
    early_end = [f"(?={cut_short_by})"] if cut_short_by else []

    def branches(tails: list[str]) -> list[str]:
        groups = groupby(filter(None, tails), key=lambda tail: tail[0])
        return [re.escape(head) + rest([tail[1:] for tail in group]) for head, group in groups]

    def rest(tails: list[str]) -> str:
        if len(tails) == 1 and len(tails[0]) > _MAX_NESTING:
            return "".join(f"(?:{'|'.join([re.escape(char), *early_end])})" for char in tails[0])
        return "(?:" + "|".join(branches(tails) + (early_end if tails[0] else [""])) + ")"

    return "|".join(branches(sorted(words))) or "(?!)"


def _in_json(text: str) -> str:
    return orjson.dumps(text).decode()[1:-1]


def _map_strings(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, str):
        return change(data)
    if isinstance(data, dict):
        return {change(key): _map_strings(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [_map_strings(item, change) for item in data]
    return data
