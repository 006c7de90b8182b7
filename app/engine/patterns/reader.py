"""A cursor over a regex's source."""

import re
from dataclasses import dataclass

from app.errors import ConfigError

_SHOWN_CHARS = 60


@dataclass(slots=True)
class Reader:
    source: str
    at: int = 0

    def sees(self, syntax: str) -> re.Match[str] | None:
        return re.compile(syntax, re.DOTALL).match(self.source, self.at)

    def take(self, syntax: str) -> re.Match[str] | None:
        if found := self.sees(syntax):
            self.at = found.end()
        return found

    def expect(self, syntax: str, problem: str) -> re.Match[str]:
        if found := self.take(syntax):
            return found
        raise self.error(problem)

    def error(self, problem: str) -> ConfigError:
        shown = self.source[:_SHOWN_CHARS] + "…" * (len(self.source) > _SHOWN_CHARS)
        return ConfigError(f"regex `{shown}`, at character {self.at}: {problem}")

    def unsupported(self, feature: str) -> ConfigError:
        return self.error(f"{feature} is not supported; write the pattern without it")
