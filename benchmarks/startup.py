"""How soon the service is ready, and how much memory it then holds."""

from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import timeit

from tokenizers import implementations

from app.engine.kernels.compiler import compile_kernels
from app.registry import Registry
from benchmarks.client import post
from benchmarks.corpus import Corpus
from benchmarks.models import load_reference, model_folder, model_folders
from benchmarks.options import Options, select
from benchmarks.report import Figures, print_table
from benchmarks.servers import tokenserve

SMALL_TOKENIZERS = 150
KINDS = [
    implementations.ByteLevelBPETokenizer,
    implementations.BertWordPieceTokenizer,
    implementations.SentencePieceBPETokenizer,
    implementations.SentencePieceUnigramTokenizer,
]


def first_start(options: Options) -> Figures:
    with TemporaryDirectory() as kernels:
        for start in ("First start, compiling", "Later start"):
            with tokenserve(under=(), TOKENSERVE_KERNEL_CACHE=kernels) as server:
                yield start, f"{server.start_seconds:.1f} s"


def load(options: Options) -> Figures:
    folder = model_folder("gemma3", options)
    compile_kernels()
    loaders = lambda: Registry([str(folder)]).load(), lambda: load_reference(folder)
    turns = [[timeit(loader, "gc.enable()", number=1) for loader in loaders] for _ in range(5)]
    ours, theirs = map(median, zip(*turns, strict=True))
    yield "Loading Gemma 3", f"{ours:.2f} s, {ours / theirs:.2f}x the reference's {theirs:.2f} s"


def memory(options: Options) -> Figures:
    folders = model_folders(options)
    batches = Corpus(options.corpus).batches(16, kind="multilingual")
    with tokenserve(*(f"{name}={folder}" for name, folder in folders.items()), under=()) as server:
        yield f"Start with {len(folders)} large tokenizers", f"{server.start_seconds:.1f} s"
        yield "Their memory when ready", f"{server.mebibytes()} MiB"
        bodies = [{"tokenizer": name, "texts": texts} for name in folders for texts in batches]
        server.cost([post("/encode", body) for body in bodies], options.connections)
        yield "Their memory in use", f"{server.mebibytes()} MiB"
        yield "Their memory at its peak", f"{server.mebibytes(peak=True)} MiB"


def many(options: Options) -> Figures:
    batches = Corpus(options.corpus).batches(SMALL_TOKENIZERS, size=16)
    with TemporaryDirectory() as registry:
        for index, (texts, kind) in enumerate(zip(batches, cycle(KINDS))):
            tokenizer = kind()
            tokenizer.train_from_iterator(texts, vocab_size=1_000, show_progress=False)
            tokenizer.save(str(Path(registry, f"small-{index}.json")))
        with tokenserve(registry, "--strict", under=()) as server:
            figure = f"{server.start_seconds:.1f} s, {server.mebibytes()} MiB"
            yield f"Start with {SMALL_TOKENIZERS} small tokenizers", figure


TRIALS = {"first-start": first_start, "load": load, "memory": memory, "many": many}


def run(options: Options) -> None:
    figures = (row for name in select(TRIALS, options.workloads) for row in TRIALS[name](options))
    print_table("Start-up, on all cores.", ["Measure", "Result"], figures)
