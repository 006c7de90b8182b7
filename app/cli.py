"""The `tokenserve` command. Heavy modules are imported late, so that `--help` is quick."""

import os
import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError

from app.errors import ConfigError, TokenserveError
from app.logs import log_as_json
from app.settings import Settings

if TYPE_CHECKING:
    from app.registry import Entry, Failure

_SHOWN_DIFFERENCES = 5

cli = typer.Typer(
    help="Any Hugging Face tokenizer's exact tokens, over HTTP.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SOURCE]...",
        help="A folder, a file or hf:org/model, perhaps as NAME=SOURCE. By default, the samples.",
    ),
]


@cli.command()
def serve(
    sources: Sources = None,
    host: Annotated[str | None, typer.Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(show_default="8000")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes.", show_default="1")] = None,
    default: Annotated[str | None, typer.Option(help="For requests that name none.")] = None,
    strict: Annotated[bool | None, typer.Option(help="Exit if a tokenizer fails to load.")] = None,
    watch: Annotated[bool | None, typer.Option(help="Follow changes to the files.")] = None,
) -> None:
    """Serve tokenizers. Every option and limit is also a TOKENSERVE_* variable."""
    options = {"host": host, "port": port, "workers": workers, "default": default}
    settings = _settings(sources, **options, strict=strict, watch=watch)
    from app.server import run

    run(settings)


@cli.command()
def check(sources: Sources = None) -> None:
    """Load tokenizers, and print each one's status and notes. Exit 1 if one failed."""
    entries = _load(sources)
    for entry in entries:
        print(f"{entry.name}: {entry.status}")
        for line in [entry.error] if entry.status == "failed" else entry.notes:
            print(f"  {line}")
    raise typer.Exit(not entries or any(entry.status == "failed" for entry in entries))


@cli.command()
def verify(
    sources: Sources = None,
    text: Annotated[
        typer.FileText | None,
        typer.Option(encoding="utf-8-sig", help="A file of your own text, to compare on too."),
    ] = None,
) -> None:
    """Compare tokenizers with Hugging Face `tokenizers`. Exit 1 on any difference."""
    from app import verify as checks

    texts = text.read().split("\n\n") if text else []
    entries, originals = _load(sources), checks.original_files(Settings().sources)
    is_exact = bool(entries)
    for entry in entries:
        original = originals.get(entry.name)
        faults = (
            [entry.error] if entry.status == "failed" else checks.verify(entry, texts, original)
        )
        print(f"{entry.name}: {'differs' if faults else 'exact'}")
        for fault in faults[:_SHOWN_DIFFERENCES]:
            print(f"  {fault}")
        is_exact &= not faults
    raise typer.Exit(not is_exact)


def _settings(sources: list[str] | None, **options: object) -> Settings:
    """Options go through the environment, which is how they reach worker processes."""
    for name, value in (options | {"sources": sources and shlex.join(sources)}).items():
        if value not in (None, []):
            os.environ[f"TOKENSERVE_{name.upper()}"] = str(value)
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        raise ConfigError(f"TOKENSERVE_{str(fault['loc'][0]).upper()}: {fault['msg']}") from None


def _load(sources: list[str] | None) -> list["Entry | Failure"]:
    _settings(sources)
    from app.main import app
    from app.startup import load

    load(app.service.registry)
    return list(app.service.registry.entries.values())


def main() -> None:
    log_as_json()
    try:
        cli()
    except TokenserveError as error:
        sys.exit(f"tokenserve: {error}")
