import json
import random

import pytest
from tokenizers import Tokenizer

from app.errors import ConfigError
from app.spec.tokenizer import parse_tokenizer


def scores_in(tokenizer):
    return [score for _, score in json.loads(tokenizer.to_str())["model"]["vocab"]]


def test_scores_are_the_references_to_the_last_bit():
    rng = random.Random(0)
    styles = ["{!r}", "{:.17g}", "{:.25f}", "{:.3f}", "{:.20e}", "{:.0f}"]
    written = ["0", "-0.0", "1e-320", "-1e-999", "1E+2", "18446744073709551616", "0e999"]
    for _ in range(5000):
        written.append(rng.choice(styles).format(-rng.random() * 10 ** rng.randint(-8, 22)))
    entries = ",".join(f'["{id}", {score}]' for id, score in enumerate(written))
    text = f'{{"model": {{"type": "Unigram", "vocab": [{entries}]}}}}'

    expected = scores_in(Tokenizer.from_str(text))
    spec, _ = parse_tokenizer(text)
    assert expected != list(map(float, written))
    assert spec.model.scores().tolist() == expected
    assert scores_in(Tokenizer.from_str(spec.to_json().decode())) == expected


@pytest.mark.parametrize("score", ["1e309", "-9e308"])
def test_a_score_beyond_the_floats_is_refused(score):
    spec, _ = parse_tokenizer(f'{{"model": {{"type": "Unigram", "vocab": [["a", {score}]]}}}}')
    with pytest.raises(ConfigError, match="out of range"):
        spec.model.scores()
