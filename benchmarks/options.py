"""The command line. Every option is also a BENCHMARK_* environment variable."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import DirectoryPath
from pydantic_settings import BaseSettings, CliPositionalArg, SettingsConfigDict

Benchmark = Literal["grid", "chart", "floor", "engine", "jobs", "startup", "scaling", "resilience"]


class Options(BaseSettings):
    """Measure tokenserve on loopback, and print Markdown. Needs Linux and two cores."""

    model_config = SettingsConfigDict(
        env_prefix="BENCHMARK_",
        cli_prog_name="python -m benchmarks",
        cli_kebab_case=True,
        cli_hide_none_type=True,
        use_attribute_docstrings=True,
    )

    benchmark: CliPositionalArg[Benchmark]
    """grid, chart, floor, engine, jobs, startup, scaling or resilience."""
    corpus: DirectoryPath | None = None
    """A folder that holds english.txt and multilingual.txt."""
    models: list[DirectoryPath] = []
    """Folders to search for NAME/tokenizer.json before asking the Hub."""
    tokenizers: list[str] = []
    """Measure only these tokenizers."""
    workloads: list[str] = []
    """Run only these workloads, jobs or trials."""
    peers: list[str] = []
    """Start only these peers."""
    peer_environment: DirectoryPath | None = None
    """A virtual environment with peers/requirements.txt installed. By default one is built."""
    connections: int = 4
    """Requests in flight at once."""
    heats: int = 5
    """How often `grid` and `floor` start the servers and measure. They report the median."""
    seconds: int = 600
    """The length of the soak."""
    results: Path | None = None
    """The JSON file that `grid` writes and `chart` reads."""


def select(known: Iterable[str], wanted: list[str]) -> list[str]:
    """The wanted names in their usual order, or all of them."""
    names = list(known)
    if unknown := set(wanted) - set(names):
        raise SystemExit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(names)}.")
    return [name for name in names if name in wanted or not wanted]
