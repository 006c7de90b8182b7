import pytest

from app.tasks.truncate import truncate
from tests.tasks.cuts import UNITS, assert_whole_units, every_kind, samples
from tests.tasks.models import count, ours


@every_kind
@pytest.mark.parametrize("keep", ["start", "end"])
@pytest.mark.parametrize("budget", [4, 7, 25])
def test_truncation_keeps_as_much_as_fits(kind, keep, budget):
    texts = samples(budget)
    result = truncate(ours(kind), texts, max_tokens=budget + 2, keep=keep)
    for text, kept, size, was_cut in zip(texts, *result.values(), strict=True):
        assert size == count(kind, kept) <= budget + 2
        assert was_cut == (kept != text) == (count(kind, text) > budget + 2)
        edges = [0, *(unit.end() for unit in UNITS.finditer(text))]
        if keep == "start":
            cut, longer = len(kept), [text[:at] for at in edges if at > len(kept)]
        else:
            cut = len(text) - len(kept)
            longer = [text[at:] for at in reversed(edges) if at < cut]
        assert kept == (text[:cut] if keep == "start" else text[cut:])
        assert not longer or count(kind, longer[0]) > budget + 2
        assert_whole_units(kind, text, [cut], budget)


@every_kind
@pytest.mark.parametrize("keep", ["start", "end"])
def test_truncation_looks_past_a_cut_that_does_not_fit(kind, keep):
    text = "in every unbelievable window of the model the server counts a text"
    slices = [text[:at] if keep == "start" else text[-at:] for at in range(1, len(text) + 1)]
    for budget in range(4, 11):
        longest = [piece for piece in slices if count(kind, piece) <= budget][-1]
        assert truncate(ours(kind), [text], max_tokens=budget, keep=keep)["texts"] == [longest]
