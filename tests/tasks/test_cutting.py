import random

import pytest

from app.errors import RequestError
from app.tasks.chunk import chunk
from app.tasks.truncate import truncate
from tests.engine import building
from tests.tasks.cuts import RUNS, every_kind
from tests.tasks.models import ours, prose


@pytest.mark.parametrize("task", [chunk, truncate])
def test_a_budget_too_small_for_one_character_is_refused(task):
    with pytest.raises(RequestError, match=r"'🦩' alone takes [34] tokens") as raised:
        task(ours("byte_bpe"), ["🦩🦩"], max_tokens=4)
    assert (raised.value.code, raised.value.param) == ("budget_too_small", "max_tokens")
    with pytest.raises(RequestError, match="at least 3"):
        task(ours("byte_bpe"), ["a"], max_tokens=2)


@pytest.mark.parametrize("task", [chunk, truncate])
def test_a_template_that_repeats_the_text_is_refused(task):
    text = {"Sequence": {"id": "A", "type_id": 0}}
    processor = {"type": "TemplateProcessing", "single": [text, text], "pair": [text]}
    model = {"type": "BPE", "vocab": {"a": 0}, "merges": []}
    with pytest.raises(RequestError, match="repeats"):
        task(building.ours({"post_processor": processor, "model": model}), ["aa"], max_tokens=4)


class Meter:
    """A tokenizer that records how much it is asked to do."""

    def __init__(self, tokenizer):
        self._tokenizer, self.calls, self.characters = tokenizer, 0, 0
        self.special_count, self.repeats_text = tokenizer.special_count, tokenizer.repeats_text

    def tokenize(self, texts, **options):
        self.calls += 1
        self.characters += sum(map(len, texts))
        return self._tokenizer.tokenize(texts, **options)


@every_kind
@pytest.mark.parametrize("task", [chunk, truncate])
@pytest.mark.parametrize("unit", RUNS)
def test_work_is_linear_on_unbroken_runs(kind, task, unit):
    meter, text = Meter(ours(kind)), "a b " * 9 + unit * 20_000 + " a b" * 40
    task(meter, [text], max_tokens=24)
    assert meter.characters < 12 * len(text)


@pytest.mark.parametrize("task", [chunk, truncate])
def test_texts_share_engine_calls(task):
    rng, meter = random.Random(5), Meter(ours("byte_bpe"))
    task(meter, [prose(rng, 6) for _ in range(200)], max_tokens=40)
    assert meter.calls < 40
