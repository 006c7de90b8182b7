"""A loaded tokenizer: the engine's one public face. It is immutable, so threads can share it."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from app.engine.added_tokens import Matching
from app.engine.batch import Batch, Text, batch_of
from app.engine.decoders.decoder import Decoder, clean_up
from app.engine.encoding import EncodeOptions, Encoding, Inputs, arrange
from app.engine.kernels.compiler import Ints, Longs
from app.engine.models.base import UNENCODABLE
from app.engine.models.cached_model import CachedModel, reads_bytes
from app.engine.pipeline import Pipeline
from app.engine.template import Template
from app.engine.tokens import Tokens
from app.engine.vocabulary import Vocabulary
from app.errors import RequestError
from app.spec.models import BPE
from app.spec.tokenizer import TokenizerSpec

_DEFAULTS = EncodeOptions()


class Tokenizer:
    def __init__(self, spec: TokenizerSpec) -> None:
        model = spec.model
        self.trained = bool(model.vocab)
        self.vocabulary = vocabulary = Vocabulary(spec)
        self._pipeline = pipeline = Pipeline(spec, reads_bytes=reads_bytes(model))
        self._model = CachedModel(model, vocabulary.model_texts(), bytewise=pipeline.bytewise)
        self._decoder = Decoder(spec.decoder, vocabulary, pipeline.respelt)
        self.backtracks = pipeline.backtracks or self._decoder.backtracks
        self._template = cache(partial(Template, spec.post_processor))
        self._is_bpe = isinstance(model, BPE)
        drops_unknown = self.trained and isinstance(model, BPE) and model.unk_token is None
        self._can_fail = not drops_unknown and (vocabulary.unknown_id is None or not self.trained)

    def tokenize(
        self, texts: Sequence[Text], *, matching: Matching = Matching.ALL, spans: bool = False
    ) -> Tokens:
        """The texts' own tokens, with nothing added or cut."""
        batch = batch_of(texts, track=spans or self._pipeline.needs_origins)
        tokens = self._model(self._pipeline.run(batch, matching), spans=spans)
        if self._can_fail and tokens.ids.min(initial=0) == UNENCODABLE:
            raise self._refusal()
        return tokens

    def encode(
        self,
        texts: Sequence[Text],
        pairs: Sequence[Text] | None = None,
        options: EncodeOptions = _DEFAULTS,
    ) -> Encoding:
        texts = texts if pairs is None else [*texts, *pairs]
        tokens = self.tokenize(texts, matching=options.matching, spans=options.needs_spans)
        return self.arrange(Inputs(tokens, 1 if pairs is None else 2, texts, tokens.rows), options)

    def encode_words(
        self,
        inputs: Sequence[Sequence[str]],
        pairs: Sequence[Sequence[str]] | None = None,
        options: EncodeOptions = _DEFAULTS,
    ) -> Encoding:
        """Each word is tokenized on its own. Its index is its word id; offsets restart in it."""
        sequences = [*inputs, *(pairs or ())]
        words = list(chain.from_iterable(sequences))
        by_word = self.tokenize(words, matching=options.matching, spans=options.needs_spans)
        tokens = by_word.grouped([len(sequence) for sequence in sequences])
        return self.arrange(Inputs(tokens, 1 if pairs is None else 2, words, by_word.rows), options)

    def arrange(self, inputs: Inputs, options: EncodeOptions) -> Encoding:
        """Truncate, post-process and pad."""
        template = self._template(inputs.sequences, options.add_special_tokens)
        return arrange(inputs, template, self.vocabulary, options)

    def decode(
        self,
        ids: Ints | Longs,
        rows: Ints,
        *,
        skip_special_tokens: bool = True,
        clean_up_spaces: bool = False,
    ) -> list[str]:
        """Text i comes from ids[rows[i]:rows[i + 1]]."""
        texts = self._decoder(np.asarray(ids, np.int64), rows, skip_special=skip_special_tokens)
        # `transformers` leaves BPE alone, since its spaces are the text's own.
        return list(map(clean_up, texts)) if clean_up_spaces and not self._is_bpe else texts

    def special_count(self, pair: bool = False) -> int:
        """How many tokens the post-processor adds."""
        return self._template(1 + pair, True).special_count

    def repeats_text(self) -> bool:
        """Whether the post-processor gives a single text's tokens more than once."""
        template = self._template(1, True)
        return len(template.parts) - template.special_count > 1

    def trace(self, text: str, matching: Matching = Matching.ALL) -> list[tuple[str, Batch]]:
        """The text after each component that comes before the model."""
        return list(self._pipeline.trace(batch_of([text], track=True), matching))

    def _refusal(self) -> RequestError:
        if self.trained:
            return RequestError(
                "The text needs an unknown token, and this tokenizer's vocabulary has none. "
                "Add its `unk_token` to the vocabulary, or set Unigram's `unk_id`.",
                code="no_unknown_token",
            )
        return RequestError(
            "This tokenizer has no vocabulary, so only its added tokens can be encoded. Add a "
            'trained tokenizer.json to its folder, or put `vocabulary = "bytes"` in a '
            "tokenserve.toml there.",
            code="no_vocabulary",
        )
