"""Whether time is linear in the length of a run of one character, on every type of model."""

from collections.abc import Iterator

from benchmarks.client import post
from benchmarks.models import model_folders
from benchmarks.options import Options
from benchmarks.report import print_table
from benchmarks.servers import ROOT, Server, leave_server_core, tokenserve

CHARACTERS = {"Letter": "a", "Space": " ", "Dot": ".", "Han": "漢", "Combining mark": "\u0301"}
SHORT, LONG = 300_000, 3_000_000
WORD_LEVEL = {"selfies": ROOT / "tokenizers_cfg/selfies"}


def run(options: Options) -> None:
    leave_server_core()
    title = f"Server CPU to encode a run of {LONG:,}, and its ratio to a run of {SHORT:,}."
    print_table(title, ["Tokenizer", *CHARACTERS], _rows(options))


def _rows(options: Options) -> Iterator[list[str]]:
    for name, folder in (model_folders(options) | WORD_LEVEL).items():
        with tokenserve(folder) as server:
            yield [name, *(_compare(server, character) for character in CHARACTERS.values())]


def _compare(server: Server, character: str) -> str:
    short, long = (
        min(server.cost([post("/encode", {"text": character * (length + n)})]) for n in range(3))
        for length in (SHORT, LONG)
    )
    return f"{long * 1e3:,.0f} ms, {long / short:.1f}x"
