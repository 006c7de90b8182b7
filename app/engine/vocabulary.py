"""A tokenizer's tokens, by id."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from app.engine.batch import batch_of
from app.engine.kernels.compiler import IntRows
from app.engine.offsets import margins_of
from app.engine.tokens import Tokens
from app.spec.models import Unigram
from app.spec.tokenizer import TokenizerSpec


class Vocabulary:
    def __init__(self, spec: TokenizerSpec) -> None:
        model = spec.model
        if isinstance(model, Unigram):
            texts, ids = [text for text, _ in model.vocab], list(range(len(model.vocab)))
            self.unknown_id = model.unk_id
        else:
            texts, ids = list(model.vocab), list(model.vocab.values())
            self.unknown_id = None if model.unk_token is None else model.vocab.get(model.unk_token)
        self.added = spec.added_tokens

        end = max([-1, *ids, *(token.id for token in self.added)]) + 1
        # An added token can take an id that the model uses too, so the model's view is kept apart.
        self.model_tokens: NDArray[np.object_] = np.full(end, None, object)
        self.model_tokens[ids] = texts
        self.tokens: list[str | None] = self.model_tokens.tolist()
        for token in self.added:
            self.tokens[token.id] = token.content
        self.size = end - self.tokens.count(None)

    def id_of(self, token: str) -> int | None:
        return self._ids.get(token)

    def model_texts(self) -> list[str]:
        """The model's tokens by id, empty where it has none."""
        return [token or "" for token in self.model_tokens.tolist()]

    def spell(self, tokens: Tokens) -> NDArray[np.object_]:
        """Each token's text, as the reference gives it. It needs the tokens' spans."""
        texts = self.model_tokens[tokens.ids]
        if tokens.literals:
            texts[tokens.literals.positions] = np.array(tokens.literals.texts.strings(), object)
        return texts

    def margins(self, tokens: Tokens) -> IntRows:
        """How many spaces each of those texts starts and ends with."""
        margins = self._margins.take(tokens.ids, axis=0)
        if tokens.literals:
            margins[tokens.literals.positions] = margins_of(tokens.literals.texts)
        return margins

    @cached_property
    def _margins(self) -> IntRows:
        return margins_of(batch_of(self.model_texts()))

    @cached_property
    def _ids(self) -> dict[str | None, int]:
        return {token: id for id, token in enumerate(self.tokens)}
