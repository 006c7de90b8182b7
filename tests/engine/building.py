import json

import tokenizers

from app.engine.tokenizer import Tokenizer
from app.spec.tokenizer import parse_tokenizer


def tokenizer_of(text):
    return Tokenizer(parse_tokenizer(text)[0])


def ours(document):
    return tokenizer_of(json.dumps(document))


def assert_encodes_alike(document, *batches):
    """One tokenizer takes the batches in turn, so its cache carries over."""
    tokenizer, reference = ours(document), tokenizers.Tokenizer.from_str(json.dumps(document))
    for texts in batches:
        tokens, expected = tokenizer.tokenize(texts, spans=True), reference.encode_batch(texts)
        assert tokens.ids.tolist() == [id for row in expected for id in row.ids]
        assert tokens.spans.tolist() == [list(span) for row in expected for span in row.offsets]
        assert tokens.words.tolist() == [word for row in expected for word in row.word_ids]


def random_bpe(dice, letters, merge_count):
    tokens, merges = list(letters), []
    while len(merges) < merge_count:
        left, right = dice.choices(tokens, k=2)
        if len(left + right) <= 12:
            merges.append([left, right])
            tokens += [left + right] * (left + right not in tokens)
    return {
        "type": "BPE",
        "vocab": {token: id for id, token in enumerate(tokens)},
        "merges": merges,
    }
