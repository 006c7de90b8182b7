"""What to ask of both tokenizers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, get_args

from app.engine.added_tokens import Matching
from app.engine.encoding import Column, EncodeOptions
from app.engine.layout import Padding
from app.engine.tokenizer import Tokenizer
from app.engine.truncation import Truncation

EVERY_COLUMN = EncodeOptions(include=get_args(Column))

_AWKWARD = [
    "",
    " ",
    "Hello, world! It's 12:45 and we'LL pay $1,234,567.89... won't we?",
    "  two spaces,\ttab\r\n\r\nline \n\n trailing   ",
    "def f(x_1):\n    return {'k': [x_1 ** -2]}  # -------\n",
    "café cafe\u0301 q\u0307\u0323 pho\u031b\u0309 ª\u0301 \u0301 a\u1df6\u0323",
    "İstanbul ΟΔΥΣΣΕΥΣ Straße ſ ǅ \u212b \ua7ce",
    "ﬁne ½ x² Ⅷ ㍿ \u32ff ｶﾞｲﾄﾞ ＡＢ ﷺ \U0001d400",
    "河边的路。カーテンと한국어 \u1112\u1161\u11ab north\U0002b820south \U000323b0's",
    "Привет, мир! مرحبا ٣٤٥ שָׁלוֹם क्षत्रिय ภาษาไทย",
    "👩\u200d👩\u200d👧 🇫🇷 ❤\ufe0f \U0001fae9's \U00011f04",
    "\x01\x02ab\0c\x1d\x7f\x85 d\xa0e\xad\u200b\u2028\u3000f\ufeff\ufffd\ue000\U0010ffff",
    "▁a ▁▁ Ġb Ċ ##c d</w> <0x41> <unk> [UNK] ``q''",
    "[C][=O][Xe] CC(=O)Oc1ccccc1 GATTACAGATTACA MKTAYIAK 12+34=46",
    f"{'k' * 100} {'ж' * 101} {' ' * 70}{'=' * 70}",
]
_SAMPLED_ADDED_TOKENS = 40
_SAMPLED_ROWS = 300
_SHORT = 60  # characters: the reference takes quadratic time to truncate a pair

Input = str | Sequence[str]  # a text, or its words


class Case(NamedTuple):
    """One call to encode."""

    inputs: Sequence[Any]  # all texts, or all lists of words
    pairs: Sequence[Any] | None = None
    options: EncodeOptions = EVERY_COLUMN

    @property
    def is_split(self) -> bool:
        return not isinstance(self.inputs[0], str)

    def sequences(self, index: int) -> list[Input]:
        return [side[index] for side in (self.inputs, self.pairs) if side]

    def only(self, indices: list[int]) -> "Case":
        pairs = self.pairs and [self.pairs[index] for index in indices]
        return Case([self.inputs[index] for index in indices], pairs, self.options)

    def changed(self, **options: Any) -> "Case":
        return self._replace(options=replace(self.options, **options))


def awkward_texts(tokenizer: Tokenizer) -> list[str]:
    """Kinds of text that have broken tokenizers, and this one's own tokens in odd company."""
    rng = random.Random(0)
    added = [token.content for token in tokenizer.vocabulary.added]
    added = rng.sample(added, min(len(added), _SAMPLED_ADDED_TOKENS))
    known = list(filter(None, tokenizer.vocabulary.tokens)) or [""]
    return [
        *_AWKWARD,
        *added,
        *(f"{token}a{token} b  {token}\n{token}{token.upper()} {token[:-1]}" for token in added),
        *(glue.join(rng.choices(known, k=12)) for glue in ["", " "] * 10),
    ]


def encoding_cases(texts: Sequence[str]) -> Iterator[Case]:
    short = [text[:_SHORT] for text in texts]
    singles, pairs = Case(texts), Case(short, short[::-1])
    words = [text.split(" ") for text in short]
    yield singles
    yield singles.changed(add_special_tokens=False, matching=Matching.ORDINARY, offset_unit="byte")
    yield pairs
    yield pairs.changed(add_special_tokens=False, offset_unit="utf16")
    yield Case(words, words[::-1])
    yield Case(short).changed(
        truncation=Truncation(12, stride=2, overflow=True), padding=Padding(0, "<pad>")
    )
    yield pairs.changed(
        truncation=Truncation(31, direction="left", overflow=True),
        padding=Padding(0, "<pad>", multiple_of=8, direction="left"),
    )


def decoding_rows(tokenizer: Tokenizer) -> list[list[int]]:
    """Ids in orders that no text would give."""
    rng = random.Random(0)
    vocabulary = tokenizer.vocabulary
    known = [id for id, token in enumerate(vocabulary.tokens) if token is not None]
    added = [token.id for token in vocabulary.added]
    pools = [pool for pool in (known, known[:400], added) if pool]
    rows = [
        [rng.choice(rng.choice(pools)) for _ in range(8)] for _ in range(_SAMPLED_ROWS) if pools
    ]
    return [row[: rng.randint(0, len(row))] for row in rows]


def texts_in(sequences: Sequence[Input]) -> list[str]:
    return list(chain.from_iterable([one] if isinstance(one, str) else one for one in sequences))
