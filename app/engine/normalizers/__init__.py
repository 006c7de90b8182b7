"""Each normalizer of the format, as the stages that carry it out."""

from functools import cache, singledispatch

from app.engine.batch import Stage
from app.engine.byte_level import LETTER_OF_BYTE
from app.engine.normalizers import edits
from app.engine.normalizers.char_map import char_map
from app.engine.normalizers.normal_forms import normal_form
from app.engine.normalizers.precompiled import precompiled
from app.engine.patterns import pattern_of
from app.engine.unicode import chars, mapping
from app.spec import normalizers as spec


@singledispatch
def normalizer_stages(normalizer: spec.Normalizer) -> list[Stage]:
    raise NotImplementedError(type(normalizer))


@normalizer_stages.register
def _normal_form(normalizer: spec.NFC | spec.NFD | spec.NFKC | spec.NFKD) -> list[Stage]:
    return [normal_form(normalizer.type)]


@normalizer_stages.register
def _lowercase(_: spec.Lowercase) -> list[Stage]:
    return [_table_map("lowercase", None)]


@normalizer_stages.register
def _strip_accents(_: spec.StripAccents) -> list[Stage]:
    return [_table_map(None, "mark")]


@normalizer_stages.register
def _nmt(_: spec.Nmt) -> list[Stage]:
    return [_table_map("nmt", None)]


@normalizer_stages.register
def _byte_level(_: spec.ByteLevel) -> list[Stage]:
    return [spell_bytes()]


@normalizer_stages.register
def _bert(normalizer: spec.BertNormalizer) -> list[Stage]:
    lowercase = normalizer.lowercase
    strip_accents = lowercase if normalizer.strip_accents is None else normalizer.strip_accents
    stages = [_bert_cleaning(normalizer.clean_text, normalizer.handle_chinese_chars)]
    if strip_accents:
        stages.append(normal_form("NFD"))
    if strip_accents or lowercase:
        stages.append(
            _table_map("lowercase" if lowercase else None, "bert_accent" if strip_accents else None)
        )
    return stages


@normalizer_stages.register
def _strip(normalizer: spec.Strip) -> list[Stage]:
    limits = edits.UNLIMITED * normalizer.strip_left, edits.UNLIMITED * normalizer.strip_right
    return [edits.Strip(edits.membership(chars("white_space")), *limits)]


@normalizer_stages.register
def _replace(normalizer: spec.Replace) -> list[Stage]:
    return [edits.replace(pattern_of(normalizer.pattern), normalizer.content)]


@normalizer_stages.register
def _prepend(normalizer: spec.Prepend) -> list[Stage]:
    return [edits.prepend(normalizer.prepend, edits.UNLESS_EMPTY)]


@normalizer_stages.register
def _precompiled(normalizer: spec.Precompiled) -> list[Stage]:
    return [precompiled(normalizer.precompiled_charsmap)]


@cache
def spell_bytes() -> Stage:
    return char_map(LETTER_OF_BYTE, bytewise=True)


@cache
def _table_map(replaced: str | None, deleted: str | None) -> Stage:
    """Apply one of the named Unicode mappings and delete one of the named sets."""
    deletions = dict.fromkeys(chars(deleted).points(), "") if deleted else {}
    return char_map((mapping(replaced) if replaced else {}) | deletions)


@cache
def _bert_cleaning(clean_text: bool, space_out_chinese: bool) -> Stage:
    changes: dict[int, str] = {}
    if space_out_chinese:
        changes |= {char: f" {chr(char)} " for char in chars("bert_chinese").points()}
    if clean_text:
        changes |= dict.fromkeys(chars("bert_space").points(), " ")
        changes |= dict.fromkeys(chars("bert_control").points(), "")
    return char_map(changes)
