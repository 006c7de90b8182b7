"""Each pre-tokenizer of the format, as the stages that carry it out."""

from functools import singledispatch

from app.engine.batch import Stage
from app.engine.byte_level import WORD_PATTERN
from app.engine.normalizers import edits, spell_bytes
from app.engine.patterns import literal_pattern, pattern_of, regex_pattern, tree_pattern
from app.engine.patterns.tree import ANY, Node, choice, run_of
from app.engine.rewriting import MAX_TEXT_BYTES
from app.engine.script_runs import split_scripts
from app.engine.splitting import split
from app.engine.unicode import chars
from app.spec import pre_tokenizers as spec

_PREFIX_RULES = {"always": edits.UNLESS_PRESENT, "first": edits.FIRST_UNLESS_PRESENT}


@singledispatch
def pre_tokenizer_stages(pre_tokenizer: spec.PreTokenizer) -> list[Stage]:
    raise NotImplementedError(type(pre_tokenizer))


@pre_tokenizer_stages.register
def _byte_level(pre_tokenizer: spec.ByteLevel) -> list[Stage]:
    stages: list[Stage] = []
    if pre_tokenizer.add_prefix_space:
        stages.append(edits.prepend(" ", edits.UNLESS_PRESENT))
    if pre_tokenizer.use_regex:
        stages.append(split(regex_pattern(WORD_PATTERN), "Isolated"))
    return [*stages, spell_bytes()]


@pre_tokenizer_stages.register
def _metaspace(pre_tokenizer: spec.Metaspace) -> list[Stage]:
    mark = pre_tokenizer.replacement
    stages: list[Stage] = [edits.replace_text(" ", mark)]
    if pre_tokenizer.prepend_scheme != "never":
        stages.append(edits.prepend(mark, _PREFIX_RULES[pre_tokenizer.prepend_scheme]))
    if pre_tokenizer.split:
        stages.append(split(literal_pattern(mark), "MergedWithNext"))
    return stages


@pre_tokenizer_stages.register
def _split(pre_tokenizer: spec.Split) -> list[Stage]:
    pattern = pattern_of(pre_tokenizer.pattern)
    return [split(pattern, pre_tokenizer.behavior, invert=pre_tokenizer.invert)]


@pre_tokenizer_stages.register
def _whitespace(_: spec.Whitespace) -> list[Stage]:
    word, space = chars("word"), chars("white_space")
    return [_keep_matches(run_of(word), run_of(~(word | space)))]


@pre_tokenizer_stages.register
def _whitespace_split(_: spec.WhitespaceSplit) -> list[Stage]:
    return [split(tree_pattern(run_of(chars("white_space"))), "Removed")]


@pre_tokenizer_stages.register
def _punctuation(pre_tokenizer: spec.Punctuation) -> list[Stage]:
    return [split(tree_pattern(chars("punctuation")), pre_tokenizer.behavior)]


@pre_tokenizer_stages.register
def _bert(_: spec.BertPreTokenizer) -> list[Stage]:
    punctuation = chars("punctuation")
    letters = ~(punctuation | chars("white_space"))
    return [_keep_matches(punctuation, run_of(letters))]


@pre_tokenizer_stages.register
def _digits(pre_tokenizer: spec.Digits) -> list[Stage]:
    digit = chars("numeric")
    return [
        split(tree_pattern(digit if pre_tokenizer.individual_digits else run_of(digit)), "Isolated")
    ]


@pre_tokenizer_stages.register
def _char_delimiter_split(pre_tokenizer: spec.CharDelimiterSplit) -> list[Stage]:
    return [split(literal_pattern(pre_tokenizer.delimiter), "Removed")]


@pre_tokenizer_stages.register
def _fixed_length(pre_tokenizer: spec.FixedLength) -> list[Stage]:
    length = min(pre_tokenizer.length, MAX_TEXT_BYTES)
    return [split(tree_pattern(run_of(ANY, length)), "Isolated")]


@pre_tokenizer_stages.register
def _unicode_scripts(_: spec.UnicodeScripts) -> list[Stage]:
    return [split_scripts]


def _keep_matches(*options: Node) -> Stage:
    return split(tree_pattern(choice(options)), "Removed", invert=True)
