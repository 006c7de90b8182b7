"""Text to measure with. No passage is handed out twice, since repeats flatter every cache."""

import random
import sysconfig
from pathlib import Path

PASSAGE = 2_000


class Corpus:
    def __init__(self, folder: Path | None) -> None:
        if folder is None:
            raise SystemExit("Give --corpus: a folder that holds english.txt and multilingual.txt.")
        self._passages = {
            "english": _shuffled((folder / "english.txt").read_text("utf-8")),
            "multilingual": _shuffled((folder / "multilingual.txt").read_text("utf-8")),
            "code": _shuffled(_standard_library()),
        }

    def texts(self, count: int, length: int = PASSAGE, kind: str = "english") -> list[str]:
        """`count` new texts of `length` characters."""
        passages = self._passages[kind]
        needed = -(-count * length // PASSAGE)
        if needed > len(passages):
            raise SystemExit(f"The corpus has too little {kind} text.")
        text = "".join(passages.pop() for _ in range(needed))
        return [text[start : start + length] for start in range(0, count * length, length)]

    def batches(
        self, count: int, size: int = 32, length: int = PASSAGE, kind: str = "english"
    ) -> list[list[str]]:
        texts = self.texts(count * size, length, kind)
        return [texts[start : start + size] for start in range(0, len(texts), size)]


def _shuffled(text: str) -> list[str]:
    passages = [text[end - PASSAGE : end] for end in range(PASSAGE, len(text), PASSAGE)]
    random.Random(0).shuffle(passages)
    return passages


def _standard_library() -> str:
    root = Path(sysconfig.get_path("stdlib"))
    files = sorted([*root.glob("*.py"), *root.glob("*/*.py")])
    left_out = {"encodings", "pydoc_data", "site-packages", "test"}
    return "".join(file.read_text("utf-8") for file in files if file.parent.name not in left_out)
