import random
from collections import Counter

import pytest

from app.engine.patterns import Automaton, Backtracker, regex_pattern
from app.errors import ConfigError
from tests.engine.patterns.compare import assert_agrees, awkward_texts, reference_accepts, words

ATOMS = [*"aaabbcs Sß.é", *words(r"\s \S \w \W \d [ab] [^a] \n \p{L} [\p{Lu}] \R ss st [ßb]")]
RARE_ATOMS = words(r"\1 \1 \2 \g<1> \K \G \X \y (?(1)a|b) (?(a)b|c)")
ANCHORS = words(r"^ $ \b \B \A \z \Z")
GROUPS = words("( ( (?: (?: (?> (?i: (?m: (?W:")
LOOKS = words("(?= (?! (?<= (?<!")
REPEATS = words("? * + ?? *? +? ?+ *+ ++ {2} {1,2} {,2} {2,} {1,2}? {2,1} {0} {1} {2}? {1,2}+")
SYNTAX = [
    *"ab-]^[[]](){}|?*+.,12 #\n&:<>=!\\\\\\iwdpxkgc08é",
    *words(r"&& [^ [:alpha:] (?x) (?i) (?# (?( (?<n> \k<n> \g<n> \x41 \x9f \x{62} \p{^N} {1,2}"),
]


def random_regex(rng, atoms, depth=2):
    def part():
        roll = rng.random()
        if roll < 0.1:
            return rng.choice(ANCHORS)
        if roll < 0.2 and depth:
            return f"{rng.choice(LOOKS)}{random_regex(rng, atoms, 0)})"
        nested = roll < 0.4 and depth
        body = f"{rng.choice(GROUPS)}{random_regex(rng, atoms, depth - 1)})" if nested else None
        return (body or rng.choice(atoms)) + rng.choice(REPEATS) * (rng.random() < 0.35)

    lengths = rng.choices([0, 1, 1, 1, 2, 2, 3], k=rng.choice([1, 1, 2, 3]))
    return "|".join("".join(part() for _ in range(length)) for length in lengths)


def compare_all(sources, texts):
    """How many sources took each way. One that the reference accepts is refused only by name."""
    ways = Counter()
    for source in sources:
        try:
            pattern = regex_pattern(source)
        except ConfigError as error:
            assert "not supported" in str(error) or not reference_accepts(source), source
            continue
        if reference_accepts(source):
            assert_agrees(pattern, source, texts)
            ways[type(pattern)] += 1
    return ways


@pytest.mark.parametrize("seed", range(3))
def test_random_regexes(seed):
    rng = random.Random(seed)
    sources = (random_regex(rng, ATOMS) for _ in range(250))
    assert compare_all(sources, awkward_texts(30, seed=seed))[Automaton] > 150


def test_random_regexes_that_need_backtracking():
    rng = random.Random(0)
    sources = (f"(a|b.)?{random_regex(rng, ATOMS + RARE_ATOMS * 2, 1)}" for _ in range(200))
    assert compare_all(sources, awkward_texts(30))[Backtracker] > 50


def test_scrambled_syntax():
    rng = random.Random(0)
    sources = ("".join(rng.choices(SYNTAX, k=rng.randrange(1, 8))) for _ in range(1500))
    assert compare_all(sources, awkward_texts(30, fragments=SYNTAX)).total() > 400
