"""Usage: python -m benchmarks.peers.stopwatch LIBRARY FILE < batches.json

Times one library in process. Prints each workload's CPU seconds and a checksum of its ids.
"""

import sys
import time
import zlib

import orjson

from benchmarks.peers.libraries import LIBRARIES, Rows, split


class Tokenserve:
    def __init__(self, file: str) -> None:
        from app.registry import Registry

        registry = Registry([file])
        registry.load()
        self._tokenizer = registry.get(None).tokenizer

    def encode(self, texts: list[str]) -> Rows:
        tokens = self._tokenizer.tokenize(texts)
        return split(tokens.ids, tokens.rows.tolist())


def _time(batches: list[list[str]]) -> tuple[float, int]:
    seconds, checksum = 0.0, 0
    for texts in batches:
        started = time.process_time()
        rows = library.encode(texts)
        seconds += time.process_time() - started
        checksum = zlib.crc32(orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY), checksum)
    return seconds, checksum


name, file = sys.argv[1:]
library = LIBRARIES.get(name, Tokenserve)(file)
workloads = orjson.loads(sys.stdin.buffer.read())
sys.stdout.buffer.write(orjson.dumps({key: _time(batches) for key, batches in workloads.items()}))
