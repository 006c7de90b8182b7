"""Where we differ on purpose: each allowance says what must hold instead.

Mostly it is the reference that says so, given a spec or tokens changed to avoid its fault.
"""

import json
from functools import cached_property
from typing import Any

from app.engine.added_tokens import Matching
from app.engine.byte_level import LETTER_OF_BYTE
from app.engine.kernels.utf8 import MAX_CHAR_BYTES
from app.engine.normalizers.charsmap import read_charsmap
from app.engine.tokenizer import Tokenizer
from app.verify.reference import Reference, RefusalError, failures

_DROPPED = "<dropped by the model>"


class Allowances:
    def __init__(self, tokenizer: Tokenizer, reference: Reference) -> None:
        self._ours, self._reference = tokenizer, reference

    def offsets_slide(self, text: str, matching: Matching) -> bool:
        """Whether the reference's offsets slide in this text, while ours stay true."""
        tokens = self._ours.tokenize([text], matching=matching, spans=True)
        spans = [tuple(span) for span in tokens.spans.tolist()]
        theirs = self._reference.tokenize(text, matching)
        if spans == theirs.offsets:
            return False
        try:
            steady = self._steady.tokenize(text, matching)
            loose = self._loose_words(text, matching)
        except RefusalError:
            return True
        if (steady.ids, steady.word_ids) != (theirs.ids, theirs.word_ids):
            return True  # a deletion decided the tokens too, so nothing shows the true offsets
        return all(
            loose[word][0] <= span[0] <= span[1] <= loose[word][1]
            if word in loose
            else span == true
            for span, true, word in zip(spans, steady.offsets, steady.word_ids, strict=True)
        )

    def decodings(self, ids: list[int], skip_special: bool) -> set[str] | None:
        """The texts that are right for these ids, or None if the reference cannot tell."""
        reference, added = self._reference.tokenizer, self._added
        # By id, so that a special token is skipped even when it was normalized.
        ids = [id for id in ids if not (skip_special and id in added and added[id].special)]
        with failures():
            text = reference.decode(ids, skip_special_tokens=skip_special)
            if "ByteLevel" not in self._decoders or added.keys().isdisjoint(ids):
                return {text}
            if set(self._decoders[: self._decoders.index("ByteLevel")]) - {"ByteFallback"}:
                return None  # by then, an added token has no spelling that we could protect
            tokens = [(id in added, reference.id_to_token(id)) for id in ids]
            spelt = [_in_byte_letters(token) if is_added else token for is_added, token in tokens]
            return {text, reference.decoder.decode(spelt)}

    def _loose_words(self, text: str, matching: Matching) -> dict[int, tuple[int, int]]:
        """The span of each word in which BPE dropped a character or spelt an affix in bytes."""
        if self._telltale is None:
            return {}
        encoding = self._telltale.tokenize(text, matching)
        words: dict[int, list[tuple[int, int]]] = {}
        for word, span in zip(encoding.word_ids, encoding.offsets, strict=True):
            words.setdefault(word, []).append(span)
        marked = zip(encoding.word_ids, encoding.tokens, strict=True)
        return {
            word: (words[word][0][0], words[word][-1][1])
            for word, token in marked
            if token == _DROPPED
        }

    @cached_property
    def _steady(self) -> Reference:
        """The reference with Precompiled's deletions made by Replace, which records them."""
        document = self._reference.document()
        document["normalizer"] = _deleting_first(document["normalizer"])
        return Reference(json.dumps(document))

    @cached_property
    def _telltale(self) -> Reference | None:
        """The reference with a token for whatever its BPE would drop."""
        document = self._steady.document()
        model = document["model"]
        if model["type"] != "BPE":
            return None
        affixed = model["continuing_subword_prefix"] or model["end_of_word_suffix"]
        if model["unk_token"] is not None and not (affixed and model["byte_fallback"]):
            return None
        model["vocab"][_DROPPED] = len(self._ours.vocabulary.tokens) + len(self._added) + 1
        model |= {"unk_token": _DROPPED, "byte_fallback": model["byte_fallback"] and not affixed}
        return Reference(json.dumps(document))

    @cached_property
    def _added(self) -> dict[int, Any]:
        return dict(self._reference.tokenizer.get_added_tokens_decoder())

    @cached_property
    def _decoders(self) -> list[str]:
        decoder = self._reference.tokenizer.decoder
        return _types(json.loads(decoder.__getstate__())) if decoder else []


def _types(decoder: Any) -> list[str]:
    if decoder["type"] != "Sequence":
        return [decoder["type"]]
    return [name for member in decoder["decoders"] for name in _types(member)]


def _in_byte_letters(text: str) -> str:
    return "".join(LETTER_OF_BYTE[byte] for byte in text.encode())


def _deleting_first(normalizer: Any) -> Any:
    match normalizer:
        case {"normalizers": members}:
            return {"type": "Sequence", "normalizers": list(map(_deleting_first, members))}
        case {"precompiled_charsmap": charsmap}:
            deletions = [
                {"type": "Replace", "pattern": {"String": key}, "content": ""}
                for key, text in read_charsmap(charsmap, MAX_CHAR_BYTES).items()
                if not text
            ]
            return {"type": "Sequence", "normalizers": [*deletions, normalizer]}
    return normalizer
