"""Checking a loaded tokenizer against the reference, Hugging Face `tokenizers`."""

from collections.abc import Sequence
from pathlib import Path

from app.registry import Entry
from app.registry.files import LOOSE, TOKENIZER
from app.registry.hub import Downloads
from app.registry.sources import default_source, find_sources
from app.verify.cases import awkward_texts, decoding_rows, encoding_cases
from app.verify.comparison import Comparison, Difference
from app.verify.reference import Reference, RefusalError

__all__ = ["Difference", "original_files", "verify"]


def verify(
    entry: Entry, texts: Sequence[str] = (), original: Path | None = None
) -> list[Difference]:
    """The differences, other than the documented ones, on awkward texts and on `texts`.

    Given the `original` tokenizer.json, the reference reads it, so that loading is checked too.
    """
    tokenizer = entry.tokenizer
    try:
        comparison = Comparison(tokenizer, Reference.of(entry, original))
    except RefusalError as error:
        return [Difference("loading", entry.name, {}, "a tokenizer", str(error))]
    texts = [*awkward_texts(tokenizer), *texts]
    return [
        *(found for case in encoding_cases(texts) for found in comparison.encode(case)),
        *comparison.decode([*comparison.ids_of(texts), *decoding_rows(tokenizer)]),
    ]


def original_files(sources: Sequence[str]) -> dict[str, Path]:
    """By name, the file that each of the sources' tokenizers may have come from."""
    return {
        name: path
        for name, source in find_sources(sources or [default_source()], Downloads()).items()
        if (path := source.paths.get(TOKENIZER) or source.paths.get(LOOSE))
    }
