"""The pipelines that transformers builds for a folder from before tokenizer.json."""

from app.errors import ConfigError
from app.registry.classes import BERT, GPT2, ROBERTA, Family, family_of
from app.registry.files import CONFIG, CONVERT, MERGES, VOCAB, WORD_LIST, Files
from app.registry.side_files import SideTokens, with_side_tokens
from app.spec import decoders, models, normalizers, pre_tokenizers
from app.spec import post_processors as processors
from app.spec.config import TokenIds, TokenizerConfig
from app.spec.reading import validate
from app.spec.tokenizer import TokenizerSpec


def from_vocabulary_files(
    files: Files, main: str, class_name: str | None, config: TokenizerConfig, side: SideTokens
) -> TokenizerSpec:
    with files.blame(main):
        family = _supported_family(class_name)
        needed = [WORD_LIST] if family is BERT else [VOCAB, MERGES]
        if missing := [part for part in needed if part not in files]:
            raise ConfigError(f"a {family.name} tokenizer needs {missing[0]} beside this file")
    side.assume_roles(family.roles)
    spec = _word_piece(files, config, side) if family is BERT else _byte_level(files, config)
    with files.blame(main):
        if not spec.model.vocab:
            raise ConfigError("the vocabulary is empty")
        spec = with_side_tokens(spec, side, files.notes)
        post_processor = _post_processor(family, config, _Roles(spec, side))
    return spec.model_copy(update={"post_processor": post_processor})


def _supported_family(class_name: str | None) -> Family:
    if class_name is None:
        raise ConfigError(
            f'a vocabulary alone does not say how to split text; set "tokenizer_class" in {CONFIG} '
            'to "BertTokenizer" (with "do_lower_case"), "GPT2Tokenizer" or "RobertaTokenizer"'
        )
    family = family_of(class_name)
    if family is None or family not in (BERT, GPT2, ROBERTA):
        raise ConfigError(
            "vocabulary files are read for the BERT, GPT-2 and RoBERTa classes, "
            f"not for {class_name}; {CONVERT}"
        )
    return family


def _word_piece(files: Files, config: TokenizerConfig, side: SideTokens) -> TokenizerSpec:
    text = files.text(WORD_LIST)
    lines = text.removesuffix("\n").split("\n") if text else []
    vocab = {line.rstrip(): id for id, line in enumerate(lines)}
    with files.blame(WORD_LIST):
        fields = {"vocab": vocab, "unk_token": side.texts().get("unk_token")}
        model = validate(models.WordPiece, fields, [])
    return TokenizerSpec(
        normalizer=normalizers.BertNormalizer(
            handle_chinese_chars=bool(config.tokenize_chinese_chars),
            strip_accents=config.strip_accents,
            lowercase=bool(config.do_lower_case),
        ),
        pre_tokenizer=pre_tokenizers.BertPreTokenizer(),
        model=model,
        decoder=decoders.WordPiece(),
    )


def _byte_level(files: Files, config: TokenizerConfig) -> TokenizerSpec:
    vocab = files.parse(VOCAB, TokenIds).root
    merges = list(filter(None, files.text(MERGES).split("\n")))
    with files.blame(MERGES):
        model = validate(models.BPE, {"vocab": vocab, "merges": merges}, files.notes)
    return TokenizerSpec(
        pre_tokenizer=pre_tokenizers.ByteLevel(add_prefix_space=bool(config.add_prefix_space)),
        model=model,
        decoder=decoders.ByteLevel(),
    )


class _Roles:
    """The text and id of each role's token."""

    def __init__(self, spec: TokenizerSpec, side: SideTokens) -> None:
        self._texts = side.texts()
        self._ids = {token.content: token.id for token in spec.added_tokens}

    def __getitem__(self, role: str) -> tuple[str, int]:
        if role not in self._texts:
            raise ConfigError(f'{CONFIG} should name a "{role}"')
        return self._texts[role], self._ids[self._texts[role]]


def _post_processor(
    family: Family, config: TokenizerConfig, roles: _Roles
) -> processors.PostProcessor:
    if family is ROBERTA:
        return processors.RobertaProcessing(
            sep=roles["sep_token"],
            cls=roles["cls_token"],
            trim_offsets=bool(config.trim_offsets),
            add_prefix_space=bool(config.add_prefix_space),
        )
    if family is BERT:
        return processors.BertProcessing(sep=roles["sep_token"], cls=roles["cls_token"])
    before = [roles["bos_token"]] if config.add_bos_token else []
    after = [roles["eos_token"]] if config.add_eos_token else []

    def framed(sequence: str, type_id: int) -> list[processors.Slot]:
        contents: list[str | tuple[str, int]] = [*before, sequence, *after]
        return [(content, type_id) for content in contents]

    template = processors.template(single=framed("A", 0), pair=framed("A", 0) + framed("B", 1))
    return processors.TemplateProcessing.model_validate(template)
