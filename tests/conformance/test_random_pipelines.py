"""For a long run: CONFORMANCE_PIPELINES=5000, and CONFORMANCE_SEED to start elsewhere."""

import json
import os

import pytest

from app.engine.added_tokens import Matching
from app.engine.layout import Padding
from app.engine.truncation import Truncation
from app.verify.cases import Case, decoding_rows, texts_in
from app.verify.comparison import Comparison
from app.verify.reference import Reference, RefusalError
from tests.conformance.pipelines import Dice, random_pipeline
from tests.engine.building import tokenizer_of

FIRST_SEED = int(os.environ.get("CONFORMANCE_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("CONFORMANCE_PIPELINES", 200)))


def random_case(dice, fragments):
    def inputs(split):
        if split:
            return [[dice.text(fragments, 3) for _ in range(dice.randint(0, 4))] for _ in range(4)]
        return [dice.text(fragments, 10) for _ in range(4)]

    split = dice.chance(0.25)
    truncation = Truncation(
        max_length=dice.randint(0, 30),
        stride=dice.one(0, 0, 1, 3),
        strategy=dice.one("longest_first", "longest_first", "only_first", "only_second"),
        direction=dice.one("right", "left"),
        overflow=dice.chance(0.7),
    )
    padding = Padding(
        id=dice.randint(0, 2),
        token="<pad>",
        type_id=dice.randint(0, 2),
        length=dice.one(None, dice.randint(0, 30)),
        multiple_of=dice.one(None, 1, 4),
        direction=dice.one("right", "left"),
    )
    return Case(inputs(split), dice.one(None, inputs(split))).changed(
        add_special_tokens=dice.chance(0.7),
        matching=dice.one(Matching.ALL, Matching.ORDINARY),
        truncation=dice.one(None, truncation, truncation),
        padding=dice.one(None, padding),
        offset_unit=dice.one("char", "byte", "utf16"),
    )


def is_affordable(case, comparison):
    """The reference builds every combination of a truncated pair's windows."""
    if not (case.pairs and case.options.truncation):
        return True
    return sum(map(len, comparison.ids_of(texts_in([*case.inputs, *case.pairs])))) < 400


def loadable_pipeline(dice):
    """The reference refuses a few, such as those where an added token normalizes to nothing."""
    while True:
        pipeline, fragments = random_pipeline(dice)
        document = json.dumps(pipeline)
        try:
            return document, Reference(document), fragments
        except RefusalError:
            continue


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_pipeline_equals_the_reference(seed, tmp_path):
    dice = Dice(seed)
    document, reference, fragments = loadable_pipeline(dice)
    tokenizer = tokenizer_of(document)
    comparison = Comparison(tokenizer, reference)
    texts = [dice.text(fragments) for _ in range(20)]

    cases = [Case(texts), *(random_case(dice, fragments) for _ in range(8))]
    cases = [case for case in cases if is_affordable(case, comparison)]
    differences = [found for case in cases for found in comparison.encode(case)]
    differences += comparison.decode([*comparison.ids_of(texts), *decoding_rows(tokenizer)[:40]])

    if differences:  # the reference's trainers break ties at random, so a seed may not repeat it
        (tmp_path / "tokenizer.json").write_text(document)
    assert not differences, f"{tmp_path}/tokenizer.json: {differences[0]}"
