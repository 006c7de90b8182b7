import json
import shutil

import pytest
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel
from transformers import AutoTokenizer

from tests.registry.folders import encode, entry_of, write
from tests.support import hub_folder

TEXT = "Héllo  the 世界, [MASK] <mask> <|endoftext|> <new>the"
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "hello", "Héllo", "the", "t", "##he", "世", "the"]
TOKENS = ["<s>", "<pad>", "</s>", *sorted(ByteLevel.alphabet()), "Ġt", "he", "Ġthe"]
WORD_PIECE = {"vocab.txt": "\n".join(WORDS) + "\n"}
BYTE_LEVEL = {
    "vocab.json": {token: id for id, token in enumerate(TOKENS)},
    "merges.txt": "#version: 0.2\nĠ t\nh e\nĠt he\n",
}


def config(tokenizer_class, **settings):
    return {"tokenizer_config.json": {"tokenizer_class": tokenizer_class, **settings}}


def assert_equals_transformers(folder):
    entry, expected = entry_of(folder), AutoTokenizer.from_pretrained(folder)
    assert encode(entry, TEXT, "the") == expected.encode(TEXT, "the")
    assert entry.special_tokens == expected.special_tokens_map
    ours, theirs = Tokenizer.from_str(entry.tokenizer_json.decode()), expected.backend_tokenizer
    our_pair, their_pair = ours.encode(TEXT, TEXT), theirs.encode(TEXT, TEXT)
    for column in ("ids", "type_ids", "offsets", "special_tokens_mask"):
        assert getattr(our_pair, column) == getattr(their_pair, column)
    ids = expected.encode(TEXT)
    assert ours.decode(ids) == theirs.decode(ids)


@pytest.mark.parametrize(
    "files",
    [
        WORD_PIECE | config("BertTokenizer"),
        WORD_PIECE | config("DistilBertTokenizer", do_lower_case=False),
        WORD_PIECE | config("BertTokenizerFast", strip_accents=False, tokenize_chinese_chars=False),
        WORD_PIECE | {"config.json": {"model_type": "bert"}, "added_tokens.json": {"<new>": 11}},
        BYTE_LEVEL | config("GPT2Tokenizer"),
        BYTE_LEVEL | config("GPT2Tokenizer", add_bos_token=True, bos_token="</s>"),
        BYTE_LEVEL | config("GPT2Tokenizer", add_eos_token=True, add_prefix_space=True),
        BYTE_LEVEL | config("RobertaTokenizer", add_prefix_space=True, trim_offsets=False),
        BYTE_LEVEL | {"config.json": {"model_type": "bart"}},
    ],
    ids=lambda files: json.dumps(list(files.values())[-1]),
)
def test_the_pipeline_is_the_one_that_transformers_builds(tmp_path, files):
    assert_equals_transformers(write(tmp_path, files))


@pytest.mark.parametrize(
    "repository", ["dslim/bert-base-NER", "openai-community/gpt2", "FacebookAI/roberta-base"]
)
def test_published_folders_without_their_tokenizer_json(tmp_path, repository):
    for path in hub_folder(repository).glob("*.*"):
        if path.name != "tokenizer.json":
            shutil.copy(path, tmp_path)
    assert_equals_transformers(tmp_path)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (WORD_PIECE, "vocab.txt: a vocabulary alone does not say how to split text"),
        (WORD_PIECE | config("PhobertTokenizer"), "not for PhobertTokenizer; write a tokenizer"),
        (BYTE_LEVEL | {"config.json": {"model_type": "llama"}}, "not for llama"),
        ({"vocab.json": {}} | config("GPT2Tokenizer"), "needs merges.txt beside this file"),
        ({"vocab.txt": ""} | config("BertTokenizer"), "vocab.txt: the vocabulary is empty"),
        (WORD_PIECE | config("BertTokenizer", sep_token=None), 'should name a "sep_token"'),
        (BYTE_LEVEL | {"merges.txt": "the"} | config("GPT2Tokenizer"), "merges.txt: the merge"),
    ],
)
def test_a_folder_that_says_too_little_fails_with_the_way_out(tmp_path, files, cause):
    assert cause in entry_of(write(tmp_path, files)).error
