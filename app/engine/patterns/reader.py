"""A cursor over a regex's source, and the errors that quote it."""

import re
from dataclasses import dataclass
from functools import cache

from app.errors import ConfigError

MAX_DEPTH = 64
_QUOTED_CHARS = 60


def quoted(source: str) -> str:
    return f"`{source[:_QUOTED_CHARS]}…`" if len(source) > _QUOTED_CHARS else f"`{source}`"


def unsupported(source: str, feature: str) -> ConfigError:
    return ConfigError(f"regex {quoted(source)}: {feature} is not supported")


@dataclass(slots=True)
class Reader:
    """Its methods take the `syntax` to look for as one of Python's own regexes."""

    source: str
    at: int = 0

    def sees(self, syntax: str) -> re.Match[str] | None:
        return _compiled(syntax).match(self.source, self.at)

    def take(self, syntax: str) -> re.Match[str] | None:
        if found := self.sees(syntax):
            self.at = found.end()
        return found

    def expect(self, syntax: str, problem: str) -> re.Match[str]:
        if found := self.take(syntax):
            return found
        raise self.error(problem)

    def deeper(self, depth: int) -> int:
        if depth >= MAX_DEPTH:
            raise self.too_deep()
        return depth + 1

    def too_deep(self) -> ConfigError:
        return self.error(f"it nests more than {MAX_DEPTH} deep")

    def error(self, problem: str) -> ConfigError:
        return ConfigError(f"regex {quoted(self.source)}, after {self.at} characters: {problem}")

    def unsupported(self, feature: str) -> ConfigError:
        return unsupported(self.source, feature)


@cache
def _compiled(syntax: str) -> re.Pattern[str]:
    return re.compile(syntax, re.DOTALL)
