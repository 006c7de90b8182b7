"""From a tokenizer's files to its effective spec and settings."""

import fnmatch
from dataclasses import dataclass

from app.errors import ConfigError
from app.registry.classes import family_of
from app.registry.files import (
    CONFIG,
    CONVERT,
    FOREIGN,
    LOOSE,
    MODEL_CONFIG,
    TOKENIZER,
    VOCABULARY_FILES,
    Files,
)
from app.registry.options import with_options
from app.registry.side_files import (
    SideTokens,
    read_chat_templates,
    read_side_tokens,
    with_side_tokens,
)
from app.registry.vocabulary_files import from_vocabulary_files
from app.spec.config import ModelConfig, TokenizerConfig
from app.spec.models import BPE
from app.spec.reading import parse_json
from app.spec.tokenizer import TokenizerSpec, read_tokenizer


@dataclass(frozen=True)
class Loaded:
    main: str  # the part of the files that the pipeline came from
    spec: TokenizerSpec
    config: TokenizerConfig
    special_tokens: dict[str, str]
    chat_templates: dict[str, str]


def load(files: Files) -> Loaded:
    spec = _read_pipeline(files)
    main = _main_part(files)
    config = files.parse(CONFIG, TokenizerConfig)
    side = read_side_tokens(files, config)
    class_name = config.tokenizer_class or _class_in_model_config(files)
    if main in VOCABULARY_FILES:
        spec = from_vocabulary_files(files, main, class_name, config, side)
    else:
        spec = spec or TokenizerSpec(model=BPE(vocab={}))
        with files.blame(CONFIG if CONFIG in files else main):
            spec = with_side_tokens(spec, side, files.notes)
        _assume_roles(side, spec, class_name)
    return Loaded(
        main=main,
        spec=with_options(spec, files),
        config=_with_stored_sides(config, spec),
        special_tokens=side.texts(),
        chat_templates=read_chat_templates(files, config),
    )


def _read_pipeline(files: Files) -> TokenizerSpec | None:
    """tokenizer.json, if there is one. A loose file takes the part that its content shows."""
    part = LOOSE if LOOSE in files else TOKENIZER
    if part not in files:
        return None
    text = files.text(part)
    with files.blame(part):
        if files.paths[part].name in VOCABULARY_FILES:
            raise ConfigError("a vocabulary file needs the files beside it; give its folder")
        document = parse_json(text)
        if part == LOOSE and _is_config(document):
            files.paths[CONFIG] = files.paths[LOOSE]
            return None
        files.paths[TOKENIZER] = files.paths[part]
        return read_tokenizer(document, text, files.notes)


def _is_config(document: dict[str, object]) -> bool:
    if document.keys() & {"model", "added_tokens", "pre_tokenizer", "normalizer", "decoder"}:
        return False
    if document.keys() & TokenizerConfig.model_fields.keys():
        return True
    raise ConfigError(f"this is neither a {TOKENIZER} nor a {CONFIG}")


def _main_part(files: Files) -> str:
    for part in (TOKENIZER, *VOCABULARY_FILES):
        if part in files:
            return part
    for pattern, kind in FOREIGN.items():
        if found := fnmatch.filter(files.paths, pattern):
            with files.blame(found[0]):
                raise ConfigError(f"a {kind} file cannot be served on its own; {CONVERT}")
    return CONFIG


def _class_in_model_config(files: Files) -> str | None:
    try:
        model = files.parse(MODEL_CONFIG, ModelConfig)
    except ConfigError as error:
        if TOKENIZER not in files:
            raise
        files.notes.append(f"{error}; the file is ignored")
        return None
    return model.tokenizer_class or model.model_type


def _assume_roles(side: SideTokens, spec: TokenizerSpec, class_name: str | None) -> None:
    """Defaults may give a role to one of the file's added tokens, but never add a token."""
    family = family_of(class_name)
    defaults = family.roles if family else {}
    if spec.padding:
        defaults = {"pad_token": spec.padding.pad_token} | defaults
    added = {token.content for token in spec.added_tokens}
    side.assume_roles({role: text for role, text in defaults.items() if text in added})


def _with_stored_sides(config: TokenizerConfig, spec: TokenizerSpec) -> TokenizerConfig:
    """Where the config names no side, tokenizer.json's direction holds."""
    stored = {"padding_side": spec.padding, "truncation_side": spec.truncation}
    sides = {
        side: setting.direction.lower()
        for side, setting in stored.items()
        if setting and side not in config.model_fields_set
    }
    return config.model_copy(update=sides)
