"""Every option and limit. Each is also an environment variable, such as TOKENSERVE_PORT."""

import shlex
from typing import Annotated

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MIB = 1 << 20


def _split_words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOKENSERVE_", env_ignore_empty=True, frozen=True)

    sources: Annotated[list[str], NoDecode, BeforeValidator(_split_words)] = []
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    workers: PositiveInt = 1
    default: str | None = None
    strict: bool = False
    watch: bool = False
    api_key: SecretStr | None = None
    access_log: bool = True

    # Positions in a batch are 32-bit, with room for flags and for the text to grow.
    max_body_bytes: Annotated[int, Field(gt=0, le=128 * MIB)] = 32 * MIB
    max_inputs: PositiveInt = 65_536
    max_response_values: Annotated[int, Field(gt=0, le=1 << 30)] = 64_000_000
    max_file_bytes: PositiveInt = 256 * MIB
    max_bytes_in_flight: PositiveInt = 128 * MIB
    max_queue: PositiveInt = 1024
    threads: PositiveInt | None = None  # None: one per core

    upload_timeout: PositiveFloat = 10
    idle_timeout: PositiveInt = 75
    drain_seconds: NonNegativeInt = 0
    shutdown_timeout: PositiveInt = 30
