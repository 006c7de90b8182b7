"""Each library's fastest way to do each job, with no special tokens added.

Rows are NumPy arrays wherever a library offers them, since orjson prints those fastest.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

Rows = Sequence[Any]


class Gigatoken:
    def __init__(self, file: str) -> None:
        from gigatoken import Tokenizer

        self._tokenizer = Tokenizer.from_json(Path(file).read_bytes())

    def encode(self, texts: list[str]) -> Rows:
        # On one core this beats both of its batch calls.
        return [self._tokenizer.encode(text) for text in texts]

    def decode(self, rows: Rows) -> list[str]:
        return [self._tokenizer.decode(row).decode(errors="replace") for row in rows]


class Fastokens:
    def __init__(self, file: str) -> None:
        from fastokens import Tokenizer

        self._tokenizer = Tokenizer.from_file(file)

    def encode(self, texts: list[str]) -> Rows:
        ids, bounds = self._tokenizer.encode_batch_flat(texts, add_special_tokens=False)
        return split(np.frombuffer(ids, np.uint32), memoryview(bounds).cast("Q"))

    def decode(self, rows: Rows) -> list[str]:
        return self._tokenizer.decode_batch(rows, skip_special_tokens=True)


class Tokie:
    def __init__(self, file: str) -> None:
        from tokie import Tokenizer

        self._tokenizer = Tokenizer.from_json(file)

    def encode(self, texts: list[str]) -> Rows:
        ids, lengths = self._tokenizer.encode_batch_flat(texts, add_special_tokens=False)
        return split(ids, [0, *lengths.cumsum().tolist()])

    def encode_with_offsets(self, texts: list[str]) -> tuple[Rows, Rows]:
        rows = [self._tokenizer.encode_with_offsets(text, False) for text in texts]
        offsets = [_in_characters(row.offsets, text) for row, text in zip(rows, texts, strict=True)]
        return [row.ids for row in rows], offsets

    def decode(self, rows: Rows) -> list[str]:
        return self._tokenizer.decode_batch(rows)


class Tokenizers1:
    def __init__(self, file: str) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(file).compile()

    def encode(self, texts: list[str]) -> Rows:
        encode = self._tokenizer.encode
        return [np.from_dlpack(encode(text, add_special_tokens=False).ids_dlpack) for text in texts]

    def decode(self, rows: Rows) -> list[str]:
        return [self._tokenizer.decode(row) for row in rows]


class Reference:
    def __init__(self, file: str) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(file)

    def encode(self, texts: list[str]) -> Rows:
        rows = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [row.ids for row in rows]

    def encode_with_offsets(self, texts: list[str]) -> tuple[Rows, Rows]:
        rows = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        return [row.ids for row in rows], [row.offsets for row in rows]

    def decode(self, rows: Rows) -> list[str]:
        return self._tokenizer.decode_batch(rows)


REFERENCE = "tokenizers-0.23"
LIBRARIES = {
    "gigatoken": Gigatoken,
    "fastokens": Fastokens,
    "tokie": Tokie,
    "tokenizers-1.0": Tokenizers1,
    REFERENCE: Reference,
}


def split(ids: np.ndarray, bounds: Iterable[int]) -> Rows:
    return [ids[start:end] for start, end in pairwise(bounds)]


def _in_characters(byte_offsets: Rows, text: str) -> Rows:
    if text.isascii():
        return byte_offsets
    begun = np.cumsum(np.frombuffer(text.encode(), np.uint8) & 0xC0 != 0x80)
    offsets = np.fromiter(chain.from_iterable(byte_offsets), np.int64).reshape(-1, 2)
    return begun.take(offsets - (0, 1), mode="clip") - (1, 0)
