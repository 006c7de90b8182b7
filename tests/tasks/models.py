"""Small tokenizers of each kind, trained here, each with the reference's copy beside it."""

import random
import tempfile
from functools import cache
from pathlib import Path

from tokenizers import (
    AddedToken,
    Tokenizer,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from tests.registry.folders import entry_of, write

KINDS = ["byte_bpe", "prepend_bpe", "wordpiece", "unigram"]
SPECIALS = ["<unk>", "<s>", "</s>", "<|turn|>"]

WORDS = [
    *("the", "a", "token", "model", "window", "boundary", "unbelievable", "reading", "counts"),
    *("of", "in", "every", "chunk", "text", "internationalization", "server", "quickly"),
    "paragraph",
]
FRAGMENTS = [
    *("自然语言处理。", "形態素解析、", "한국어", "नमस्ते", "cafe\u0301", "ﬁ"),
    *("👨‍👩‍👧‍👦", "🇫🇷🇯🇵", "👍🏽"),
    *("def f(x):\n    return x**2\n", "a[i]+=1;", "1234567", "aaaaaaaaaaaaaaaaaaaaaaaa", "....."),
    *("<|turn|>", "</s>", "\r\n", "\n\n", "\n", "   ", "\t", "\0", ". ", " ", " ", " "),
    *WORDS,
]


def prose(rng, paragraphs):
    def sentence():
        return " ".join(rng.choices(WORDS, k=rng.randint(3, 9))).capitalize() + "."

    return "\n\n".join(
        " ".join(sentence() for _ in range(rng.randint(1, 5))) for _ in range(paragraphs)
    )


def awkward(rng, fragments):
    return "".join(rng.choices(FRAGMENTS, k=fragments))


def entry_with(reference, **config):
    files = {"tokenizer.json": reference.to_str(), "tokenizer_config.json": config}
    with tempfile.TemporaryDirectory() as folder:
        return entry_of(write(Path(folder), files))


@cache
def reference(kind):
    tokenizer, trainer = _untrained(kind)
    rng = random.Random(0)
    tokenizer.train_from_iterator([prose(rng, 60), *FRAGMENTS[1:-5]], trainer)
    tokenizer.add_special_tokens([AddedToken(token, normalized=False) for token in SPECIALS])
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    return tokenizer


@cache
def ours(kind):
    return entry_with(reference(kind)).tokenizer


def count(kind, text, specials=True):
    return len(reference(kind).encode(text, add_special_tokens=specials))


def _untrained(kind):
    common = {"vocab_size": 400, "special_tokens": SPECIALS, "show_progress": False}
    if kind == "byte_bpe":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        return tokenizer, trainers.BpeTrainer(initial_alphabet=alphabet, **common)
    if kind == "prepend_bpe":
        tokenizer = Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True))
        steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.normalizer = normalizers.Sequence(steps)
        return tokenizer, trainers.BpeTrainer(max_token_length=8, **common)
    if kind == "wordpiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token="<unk>"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return tokenizer, trainers.WordPieceTrainer(**common | {"vocab_size": 220})
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer, trainers.UnigramTrainer(unk_token="<unk>", **common)
