"""A model behind its cache: from a batch of words to their tokens."""

import threading

from app.engine.batch import END, START, Batch, Stage, batch_of, run
from app.engine.decoders.byte_level import unspell_bytes
from app.engine.models import bpe
from app.engine.models.base import Model
from app.engine.models.bpe.seams import seams
from app.engine.models.cache import MAX_KEY_BYTES, Cache
from app.engine.models.unigram import unigram
from app.engine.models.word_level import word_level
from app.engine.models.word_piece import word_piece
from app.engine.tokens import Tokens, gather, locate
from app.spec import models as spec

_NEVER_LITERAL = -2

# How many distinct words to expect of a vocabulary, and of a batch.
_WORDS_PER_TOKEN, _MIN_WORDS = 4, 4000
_USES_PER_WORD = 8


def reads_bytes(model: spec.Model) -> bool:
    return isinstance(model, spec.BPE) and bpe.reads_bytes(model)


class CachedModel:
    """`tokens` are the model's, by id. A `bytewise` model takes bytes, not their spelling."""

    def __init__(self, model: spec.Model, tokens: list[str], *, bytewise: bool) -> None:
        self._model, self._stages = _build(model, tokens, bytewise)
        self._cache = Cache(self._model, max(len(tokens) * _WORDS_PER_TOKEN, _MIN_WORDS))
        self._cache.seed(_seeds(tokens, bytewise))
        self._lock = threading.Lock()
        # Unigram's unknown token is spelt as the text that it stands for.
        unknown = model.unk_id if isinstance(model, spec.Unigram) else None
        self._literal_id = _NEVER_LITERAL if unknown is None else unknown

    def __call__(self, batch: Batch, *, spans: bool) -> Tokens:
        batch = run(self._stages, batch)
        if not self._lock.acquire(blocking=False):
            # Another thread has the cache. A batch repeats its own words, so a new one serves.
            cache = Cache(self._model, len(batch.pieces) // _USES_PER_WORD)
            return self._tokens(batch, cache, spans)
        try:
            return self._tokens(batch, self._cache, spans)
        finally:
            if self._cache.is_spent:
                self._cache.forget()
            self._lock.release()

    def _tokens(self, batch: Batch, cache: Cache, spans: bool) -> Tokens:
        entries = cache.look_up(batch)
        tokens = gather(batch, entries, cache.known, self._model.tokens_per_byte)
        return locate(tokens, batch, entries, cache.known, self._literal_id) if spans else tokens


def _build(model: spec.Model, tokens: list[str], bytewise: bool) -> tuple[Model, list[Stage]]:
    match model:
        case _ if not model.vocab:
            return word_level({}, ""), []
        case spec.BPE():
            merges = bpe.merge_table(model)
            cuts = seams(model, merges, tokens, bytewise=bytewise)
            return bpe.bpe(model, merges, bytewise=bytewise), cuts
        case spec.WordPiece():
            return word_piece(model), []
        case spec.WordLevel():
            return word_level(model.vocab, model.unk_token), []
        case spec.Unigram():
            return unigram(model), []


def _seeds(tokens: list[str], bytewise: bool) -> Batch:
    """Most words are tokens, and the common ones have low ids."""
    batch = batch_of(reversed(tokens))
    batch = unspell_bytes(batch) if bytewise else batch
    sizes = batch.pieces[:, END] - batch.pieces[:, START]
    return batch._replace(pieces=batch.pieces[sizes <= MAX_KEY_BYTES])
