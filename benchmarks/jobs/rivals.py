"""The libraries that people use for the same jobs. They run in process, and so pay for no HTTP."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain_text_splitters import RecursiveCharacterTextSplitter
from semantic_text_splitter import TextSplitter
from transformers import PreTrainedTokenizerFast

from benchmarks.jobs.catalog import CHUNK_TOKENS, Job

Rival = Callable[[dict[str, Any]], object]


class Rivals:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = PreTrainedTokenizerFast.from_pretrained(folder, model_max_length=1 << 30)
        self.has_chat = bool(self._tokenizer.chat_template)
        self._semantic = TextSplitter.from_huggingface_tokenizer_file(
            str(folder / "tokenizer.json"), CHUNK_TOKENS
        )
        self._recursive = RecursiveCharacterTextSplitter.from_huggingface_tokenizer(
            self._tokenizer, chunk_size=CHUNK_TOKENS, chunk_overlap=0
        )

    def at(self, job: Job) -> dict[str, Rival]:
        if job.path == "/chunk":
            return {
                "semantic-text-splitter": lambda body: self._semantic.chunks(body["text"]),
                "LangChain": lambda body: self._recursive.split_text(body["text"]),
            }
        if "messages" in job.bodies[0]:
            return {"apply_chat_template": self._encode_chat}
        return {}

    def _encode_chat(self, body: dict[str, Any]) -> object:
        return self._tokenizer.apply_chat_template(body["messages"], add_generation_prompt=True)
