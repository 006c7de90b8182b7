"""Other servers' routes, so that their clients work by changing a base URL."""

from app.api.dialects.tei import TEI
from app.api.dialects.vllm import VLLM
from app.api.native import NATIVE
from app.api.operations import Dialect

DIALECTS = [TEI, VLLM, NATIVE]  # ours is last, since it takes any path


def dialect_of(path: str) -> Dialect:
    # The slash tells vLLM's /tokenize from our /tokenizers.
    owners = (dialect for dialect in DIALECTS if f"{path}/".startswith(dialect.prefixes))
    return next(owners, NATIVE)
