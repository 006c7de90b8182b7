"""One round of requests for each job."""

from itertools import cycle
from typing import Any, NamedTuple

from tokenizers import Tokenizer

from benchmarks.corpus import Corpus

BATCHES = 3
CHUNK_TOKENS = 256
COLUMNS = ["type_ids", "attention_mask", "special_tokens_mask", "word_ids", "sequence_ids"]


class Job(NamedTuple):
    path: str
    bodies: list[dict[str, Any]]


def draw_jobs(corpus: Corpus, reference: Tokenizer, *, chat: bool) -> dict[str, Job]:
    """Unless its name says otherwise, a request holds 32 texts of 2,000 characters."""

    def batch(path: str, **fields: Any) -> Job:
        return Job(path, [{"texts": texts, **fields} for texts in corpus.batches(BATCHES)])

    def small(path: str, field: str) -> Job:
        return Job(path, [{field: text} for text in corpus.texts(100, 200)])

    def small_ids(path: str, field: str) -> Job:
        rows = reference.encode_batch(corpus.texts(100, 200))
        return Job(path, [{field: row.ids} for row in rows])

    pairs = [
        {"texts": texts[:32], "pairs": texts[32:]} for texts in corpus.batches(BATCHES, 64, 1_000)
    ]
    windows = {"max_length": 128, "stride": 32, "overflow": True}
    document = {"text": corpus.texts(1, 64_000)[0], "max_tokens": CHUNK_TOKENS}
    jobs = {
        "/encode": batch("/encode"),
        "/count": batch("/count"),
        "tokens": batch("/encode", include=["tokens"]),
        "offsets in UTF-16": batch("/encode", include=["offsets"], offset_unit="utf16"),
        "the other five columns": batch("/encode", include=COLUMNS),
        "32 pairs of 1,000 characters": Job("/encode", pairs),
        "padding": batch("/encode", padding={"token": reference.id_to_token(0)}),
        "overflow": batch("/encode", truncation=windows),
        "10,000 texts of 30 characters": Job("/encode", [{"texts": corpus.texts(10_000, 30)}]),
        "/truncate": batch("/truncate", max_tokens=128),
        "/chunk, 64,000 characters": Job("/chunk", [document]),
        "/inspect, 200 characters": small("/inspect", "text"),
        "vLLM /tokenize, 200 characters": small("/tokenize", "prompt"),
        "vLLM /detokenize, 200 characters": small_ids("/detokenize", "tokens"),
        "TEI /tokenize": Job("/tei/model/tokenize", [{"inputs": corpus.texts(32)}]),
        "TEI /decode, 200 characters": small_ids("/tei/model/decode", "ids"),
    }
    if chat:
        chats = [_conversation(turns) for turns in corpus.batches(10, size=50, length=300)]
        jobs["/count, a chat of 50 turns"] = Job("/count", chats)
    return jobs


def _conversation(turns: list[str]) -> dict[str, Any]:
    roles = cycle(["user", "assistant"])
    return {"messages": [{"role": next(roles), "content": turn} for turn in turns]}
