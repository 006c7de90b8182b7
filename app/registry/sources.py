"""What each SOURCE on the command line stands for."""

# ruff: noqa: PTH111, PTH112 (os.path gives an answer for any path, where pathlib can raise)

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from app.errors import ConfigError
from app.registry import hub
from app.registry.files import FOREIGN, LOOSE, MAIN_FILES, NAMED_TEMPLATES, OPTIONS, SIDE_FILES

_SAMPLES = "tokenizers_cfg"
_HOLDS_NOTHING = "holds no tokenizer.json, tokenizer_config.json or vocabulary file"
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Source:
    """Where one tokenizer's files are, or why they could not be found."""

    name: str
    origin: str
    paths: dict[str, Path] = field(default_factory=dict)
    error: str | None = None


def default_source() -> str:
    """The working folder's registry, else the installed package's, else the checkout's."""
    folders = [Path(_SAMPLES), _PACKAGE / _SAMPLES, _PACKAGE.parent / _SAMPLES]
    return str(next(filter(Path.is_dir, folders), folders[0]))


def find_sources(arguments: Iterable[str], downloads: hub.Downloads) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    for argument in arguments:
        for source in _expand(argument, downloads):
            if (other := sources.setdefault(source.name, source)) is not source:
                raise ConfigError(
                    f"{other.origin} and {source.origin} are both named '{source.name}'; "
                    "rename one, or give it as NAME=SOURCE"
                )
    return sources


def _expand(argument: str, downloads: hub.Downloads) -> Iterator[Source]:
    name, origin = _split_name(argument)
    if origin.startswith(hub.PREFIX):
        name = name or hub.model_name(origin)
        try:
            folder = downloads.folder(origin)
            if not _is_model_folder(folder):
                raise ConfigError(f"the repository {_HOLDS_NOTHING}")
            yield _source(name, folder)
        except ConfigError as error:
            yield Source(name, origin, error=f"{origin}: {error}")
        return
    path = Path(os.path.expanduser(origin))
    if name or not (members := _members(path)):
        yield _source(name or _name_of(path), path)
    else:
        yield from (_source(_name_of(member), member) for member in members)


def _split_name(argument: str) -> tuple[str | None, str]:
    name, equals, origin = argument.partition("=")
    if not equals or os.path.lexists(argument):
        return None, argument
    if name in ("", ".", "..") or "/" in name or not name.isprintable() or not origin:
        raise ConfigError(f"{argument!r} is no file, nor NAME=SOURCE with one path segment as NAME")
    return name, origin


def _name_of(path: Path) -> str:
    name = Path(os.path.normpath(path.absolute())).name if os.path.isdir(path) else path.stem
    return name.encode(errors="replace").decode()


def _members(folder: Path) -> list[Path]:
    """A registry's model folders and loose files. A model folder has none."""
    if _is_model_folder(folder):
        return []
    return list(filter(_is_member, _listing(folder)))


def _is_member(path: Path) -> bool:
    if not os.path.isdir(path):
        return path.suffix.lower() in (".json", ".txt")
    # A folder that cannot be read may be a model's, unless it is the one that every volume has.
    return _is_model_folder(path) or (_is_locked(path) and path.name != "lost+found")


def _is_locked(path: Path) -> bool:
    return os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK)


def _source(name: str, path: Path) -> Source:
    if _is_model_folder(path):
        files = _matching(path, [*MAIN_FILES, *SIDE_FILES, *FOREIGN])
        files += _listing(path / NAMED_TEMPLATES)
        return Source(name, str(path), {file.relative_to(path).as_posix(): file for file in files})
    if _is_locked(path):
        cause = "permission denied; let the server's user read the folder"
    elif os.path.isdir(path):
        cause = f"the folder {_HOLDS_NOTHING}"
    elif not os.path.lexists(path):
        cause = "there is no such file or folder; a model on the Hub is written hf:org/model"
    else:
        part = path.name if _is_one_of(path, FOREIGN) else LOOSE
        options = {file.name: file for file in _matching(path.parent, [OPTIONS])}
        return Source(name, str(path), {part: path, **options})
    return Source(name, str(path), error=f"{path}: {cause}")


def _is_model_folder(path: Path) -> bool:
    return bool(_matching(path, [*MAIN_FILES, *FOREIGN]))


def _matching(folder: Path, patterns: Collection[str]) -> list[Path]:
    return [path for path in _listing(folder) if _is_one_of(path, patterns)]


def _is_one_of(path: Path, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(path.name, pattern) for pattern in patterns)


def _listing(folder: Path) -> list[Path]:
    """What a folder holds, hidden names aside. Anything else holds nothing."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        return []
