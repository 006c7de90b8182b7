import random
from base64 import b64decode, b64encode
from collections import Counter

from app.errors import ConfigError
from tests.conformance.pipelines import CHARSMAP, charsmap
from tests.engine.building import ours

MODEL = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}


def test_a_damaged_map_is_refused_or_works():
    dice, outcomes = random.Random(0), Counter()
    for _ in range(150):
        data = bytearray(b64decode(charsmap(CHARSMAP)))
        for at in dice.choices([at for at, byte in enumerate(data) if byte], k=dice.randint(1, 4)):
            data[at] = dice.randrange(256)
        encoded = b64encode(data[: dice.choice([None, None, dice.randrange(len(data))])]).decode()
        normalizer = {"type": "Precompiled", "precompiled_charsmap": encoded}
        try:
            tokenizer = ours({"normalizer": normalizer, "model": MODEL})
        except ConfigError as error:
            outcomes["refused" if "precompiled_charsmap" in str(error) else error] += 1
        else:
            assert tokenizer.tokenize(["x" + "".join(CHARSMAP)], spans=True).ids.tolist() == [0]
            outcomes["works"] += 1
    assert outcomes.keys() == {"refused", "works"}
