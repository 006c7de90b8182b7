"""Where we differ on purpose: each allowance says what must hold instead.

Mostly it is the reference that says so, given a spec or tokens changed to avoid its fault.
"""

import json
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Any

from app.engine.added_tokens import Matching
from app.engine.batch import INSERTED, START, Batch
from app.engine.byte_level import spelled
from app.engine.kernels.utf8 import MAX_CHAR_BYTES
from app.engine.normalizers.charsmap import read_charsmap
from app.engine.tokenizer import Tokenizer
from app.spec.base import ID_LIMIT
from app.verify.reference import Reference, RefusalError, failures

_DROPPED = "<dropped by the model>"
_DELETED = "\U000e0002"  # a stand-in that, like a control character, is a grapheme of its own
_NO_MODEL = {"type": "BPE", "vocab": {}, "merges": []}


class Allowances:
    def __init__(self, tokenizer: Tokenizer, reference: Reference) -> None:
        self._ours, self._reference = tokenizer, reference

    def offsets_slide(self, text: str, matching: Matching) -> bool:
        """Whether the reference's offsets slide in this text, while ours stay true."""
        tokens = self._ours.tokenize([text], matching=matching, spans=True)
        spans = [tuple(span) for span in tokens.spans.tolist()]
        theirs = self._reference.tokenize(text, matching)
        if spans == theirs.offsets or tokens.ids.tolist() != theirs.ids:
            return False
        try:
            steady = self._reference.tokenize(text, matching, normalizer=self._steady)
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

    def has_answer(self, text: str, matching: Matching) -> bool:
        """Whether the reference's tokens for this text are more than an accident."""
        steps = self._ours.trace(text, matching)
        return not any(
            _loses_track(before, name) or self._picks_at_random(before, name)
            for (_, before), (name, _) in pairwise(steps)
        )

    def decodings(self, ids: list[int], skip_special: bool) -> set[str] | None:
        """The texts that are right for these ids, or None if the reference cannot tell."""
        if not self._misspelt.isdisjoint(ids):
            return None
        reference, added = self._reference.tokenizer, self._added
        # By id, so that a special token is skipped even when it was normalized.
        ids = [id for id in ids if not (skip_special and id in added and added[id].special)]
        with failures():
            text = reference.decode(ids, skip_special_tokens=skip_special)
            if "ByteLevel" not in self._decoders or added.keys().isdisjoint(ids):
                return {text}
            if set(self._decoders[: self._decoders.index("ByteLevel")]) - {"ByteFallback"}:
                return None  # by then, an added token has no spelling that we could protect
            return {text, reference.decoder.decode(list(map(self._protected, ids)))}

    def _picks_at_random(self, batch: Batch, step: str) -> bool:
        """Among added tokens that normalize alike, the reference's choice changes between runs."""
        if step != "added_tokens: normalized":
            return False
        spell = self._reference.tokenizer.id_to_token
        counts = Counter(spell(id) for id, token in self._added.items() if token.normalized)
        shared = [spelling for spelling, count in counts.items() if count > 1]
        return any(spelling in text for spelling in shared for text in batch.strings())

    def _protected(self, id: int) -> str:
        """A token, in ByteLevel's letters if it is an added one that is not in them already."""
        reference = self._reference.tokenizer
        token: str = reference.id_to_token(id)
        if id not in self._added:
            return token
        content = self._added[id].content
        by_normalizer = content != spelled(content) and spelled(content) in token
        is_spelt = by_normalizer or reference.model.id_to_token(id) == content
        return token if is_spelt else spelled(token)

    def _loose_words(self, text: str, matching: Matching) -> dict[int, tuple[int, int]]:
        """The span of each word in which BPE dropped a character or spelt an affix in bytes."""
        if self._telltale is None:
            return {}
        encoding = self._telltale.tokenize(text, matching, normalizer=self._steady)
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
    def _steady(self) -> object:
        """The normalizer with Precompiled's deletions made by Replace, which records them."""
        normalizer = _recording_deletions(self._reference.described("normalizer"))
        holder = Reference(json.dumps({"normalizer": normalizer, "model": _NO_MODEL}))
        return holder.tokenizer.normalizer

    @cached_property
    def _telltale(self) -> Reference | None:
        """The reference with a token for whatever its BPE would drop, or spell with an affix."""
        bpe = self._reference.tokenizer.model
        if type(bpe).__name__ != "BPE":
            return None
        affixed = bpe.continuing_subword_prefix or bpe.end_of_word_suffix
        if bpe.unk_token is not None and not (affixed and bpe.byte_fallback):
            return None
        document = json.loads(self._reference.tokenizer.to_str())
        model = document["model"]
        model["vocab"][_DROPPED] = ID_LIMIT
        model |= {"unk_token": _DROPPED, "byte_fallback": bpe.byte_fallback and not affixed}
        return Reference(json.dumps(document))

    @cached_property
    def _added(self) -> dict[int, Any]:
        return dict(self._reference.tokenizer.get_added_tokens_decoder())

    @cached_property
    def _misspelt(self) -> set[int]:
        """The added tokens that the reference lost track of while normalizing them."""
        normalized = {id: token.content for id, token in self._added.items() if token.normalized}
        return {id for id, text in normalized.items() if not self.has_answer(text, Matching.NONE)}

    @cached_property
    def _decoders(self) -> list[str]:
        decoder = self._reference.described("decoder")
        return _types(decoder) if decoder else []


def _loses_track(batch: Batch, step: str) -> bool:
    """The reference panics or repeats itself on rewriting what Replace put before the text."""
    rewrites = step.startswith("normalizer") or step == "pre_tokenizer: ByteLevel"
    return rewrites and bool((batch.origins[batch.pieces[:, START]] & INSERTED).any())


def _types(decoder: Any) -> list[str]:
    if decoder["type"] != "Sequence":
        return [decoder["type"]]
    return [name for member in decoder["decoders"] for name in _types(member)]


def _recording_deletions(normalizer: Any) -> Any:
    match normalizer:
        case {"normalizers": members}:
            return {"type": "Sequence", "normalizers": list(map(_recording_deletions, members))}
        case {"precompiled_charsmap": charsmap}:
            rules = read_charsmap(charsmap, MAX_CHAR_BYTES)
            marking = [_replacing(key, _DELETED) for key, text in rules.items() if not text]
            members = [*marking, normalizer, _replacing(_DELETED, "")]
            return {"type": "Sequence", "normalizers": members}
    return normalizer


def _replacing(old: str, new: str) -> Any:
    return {"type": "Replace", "pattern": {"String": old}, "content": new}
