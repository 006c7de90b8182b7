"""Other servers' routes, so that their clients work by changing a base URL."""

from app.api.native import NATIVE
from app.api.operations import Dialect

DIALECTS = [NATIVE]  # ours is last, since it takes any path


def dialect_of(path: str) -> Dialect:
    return next((dialect for dialect in DIALECTS if path.startswith(dialect.prefixes)), NATIVE)
