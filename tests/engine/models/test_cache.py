import random
from concurrent.futures import ThreadPoolExecutor

from tests.engine.building import assert_encodes_alike, ours, random_bpe


def document(dice):
    return {"pre_tokenizer": {"type": "WhitespaceSplit"}, "model": random_bpe(dice, "abcé", 60)}


def test_a_cache_that_fills_and_starts_again_changes_nothing():
    dice = random.Random(0)
    words = ["".join(dice.choices("abcé", k=dice.randint(1, 24))) for _ in range(20_000)]
    sizes = [50, 3_000, 3_000, 30_000, 50, 3_000]
    assert_encodes_alike(document(dice), *([" ".join(dice.choices(words, k=k))] for k in sizes))


def test_words_with_the_same_ends_and_size_are_told_apart():
    dice = random.Random(1)
    words = ["a" * 8 + "".join(dice.choices("abc", k=size)) + "b" * 8 for size in [3, 12, 13] * 200]
    assert_encodes_alike(document(dice), words, words)


def test_threads_that_find_the_cache_busy_get_the_same_tokens():
    dice = random.Random(2)
    tokenizer = ours(document(dice))
    texts = ["".join(dice.choices("abcé ", k=size)) for size in [0, 3, 200, 300_000] * 12]

    def spans_of(text):
        return tokenizer.tokenize([text], spans=True).spans.tobytes()

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(spans_of, texts))
    assert together == list(map(spans_of, texts))
