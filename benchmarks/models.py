"""The five tokenizers that the benchmarks measure."""

from pathlib import Path

from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from benchmarks.options import Options, select

REPOSITORIES = {
    "gpt2": "openai-community/gpt2",
    "qwen3": "Qwen/Qwen3-0.6B",
    "gemma3": "google/gemma-3-1b-it",
    "bert-base-uncased": "google-bert/bert-base-uncased",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
}


def model_folders(options: Options) -> dict[str, Path]:
    return {name: model_folder(name, options) for name in select(REPOSITORIES, options.tokenizers)}


def first_model_folder(options: Options) -> Path:
    """For the benchmarks that need just one tokenizer."""
    return model_folder(select(REPOSITORIES, options.tokenizers)[0], options)


def model_folder(name: str, options: Options) -> Path:
    for folder in options.models:
        if (folder / name / "tokenizer.json").exists():
            return (folder / name).absolute()
    files = ["tokenizer.json", "tokenizer_config.json"]
    return Path(snapshot_download(REPOSITORIES[name], allow_patterns=files))


def load_reference(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / "tokenizer.json"))
