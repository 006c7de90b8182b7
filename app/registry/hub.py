"""A Hub repository's tokenizer files: never its weights or code."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from app.errors import ConfigError
from app.registry.files import MAIN_FILES, NAMED_TEMPLATES, SIDE_FILES

PREFIX = "hf:"

# Vocabularies that we cannot serve are fetched so that the error can name them. They are spelt
# out, since a bare *.model could be weights.
_FOREIGN = ["*token*.model", "*piece*.model", "spm*.model", "*.spm", "*.tiktoken", "tekken.json"]
_WANTED = [*MAIN_FILES, *SIDE_FILES, f"{NAMED_TEMPLATES}/*.jinja", *_FOREIGN]


def model_name(source: str) -> str:
    repository, _ = _split(source)
    return repository.rstrip("/").rpartition("/")[2] or source


class Downloads:
    """Asks the Hub once for each source, so that a reload never waits on the network."""

    def __init__(self) -> None:
        self._outcomes: dict[str, Path | str] = {}

    def folder(self, source: str) -> Path:
        if source not in self._outcomes:
            self._outcomes[source] = _download(*_split(source))
        if isinstance(outcome := self._outcomes[source], str):
            raise ConfigError(outcome)
        return outcome


def _split(source: str) -> tuple[str, str | None]:
    repository, _, revision = source.removeprefix(PREFIX).partition("@")
    return repository, revision or None


def _download(repository: str, revision: str | None) -> Path | str:
    """The folder in the local Hub cache, which also serves in an outage, or what went wrong."""
    from huggingface_hub import HfApi, constants, snapshot_download  # slow to import

    fetch = partial(snapshot_download, repository, revision=revision, allow_patterns=_WANTED)
    try:
        # The download's own first request would wait for ever on a Hub that does not answer.
        HfApi().model_info(repository, revision=revision, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return Path(str(fetch()))
    except Exception as error:
        with suppress(Exception):
            return Path(str(fetch(local_files_only=True)))
        cause = " ".join(str(error).split())
        return f"cannot be fetched from the Hub, and is not in the local cache: {cause}"
