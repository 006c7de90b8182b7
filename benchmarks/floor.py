"""What a request costs with the tokenizing left out: the least that any engine could reach."""

from collections.abc import Iterator

from benchmarks.client import Reply
from benchmarks.contestants import OURS, Contestant
from benchmarks.models import model_folders
from benchmarks.options import Options
from benchmarks.race import race
from benchmarks.report import microseconds, print_table
from benchmarks.servers import tokenserve
from benchmarks.workloads import Case, draw_texts


class _Floor(Contestant):
    def is_right(self, case: Case, reply: Reply) -> bool:
        return reply.status == 200


def run(options: Options) -> None:
    header = ["Tokenizer", "Workload", OURS, "Floor", "Floor's share"]
    print_table("Server CPU per request, in µs.", header, _rows(options))


def _rows(options: Options) -> Iterator[list[str]]:
    texts = draw_texts(options.corpus)
    for tokenizer, folder in model_folders(options).items():
        contestants = {
            OURS: Contestant(tokenserve(folder)),
            "floor": _Floor(tokenserve(folder, module="benchmarks.floor_server")),
        }
        for workload, costs in race(folder, contestants, texts, options):
            share = f"{costs['floor'] / costs[OURS]:.0%}"
            yield [tokenizer, workload, *map(microseconds, costs.values()), share]
