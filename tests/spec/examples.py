"""One of each component, and whole files in format 2.0."""

import json
from pathlib import Path

# Files that tokenizers 1.0.1 saved, with the ids and texts that it gave.
LINES = Path(__file__).with_name("format_2.jsonl").read_bytes().splitlines()
SAVED = {saved["name"]: saved for saved in map(json.loads, LINES)}

VOCAB = {"?": 0, "a": 1, "b": 2, "ab": 3}
PATTERN = {"pattern": {"Regex": "a+"}}
BYTE_LEVEL = {"add_prefix_space": False, "trim_offsets": False, "use_regex": False}
METASPACE = {"replacement": "_", "prepend_scheme": "first", "split": False}
ENDS = {"sep": ["b", 2], "cls": ["a", 1]}
A, B = ({"Sequence": {"id": id, "type_id": 1}} for id in "AB")

COMPONENTS = {
    "normalizer": {
        **{name: {} for name in ("NFC", "NFD", "NFKC", "NFKD", "Nmt", "ByteLevel", "Lowercase")},
        "StripAccents": {},
        "BertNormalizer": {
            "clean_text": False,
            "handle_chinese_chars": False,
            "strip_accents": True,
            "lowercase": False,
        },
        "Strip": {"strip_left": True, "strip_right": False},
        "Replace": {**PATTERN, "content": "b"},
        "Prepend": {"prepend": "b"},
        "Sequence": {"normalizers": [{"type": "NFC"}]},
    },
    "pre_tokenizer": {
        **{name: {} for name in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer")},
        "UnicodeScripts": {},
        "ByteLevel": BYTE_LEVEL,
        "Metaspace": METASPACE,
        "Split": {**PATTERN, "behavior": "Removed", "invert": True},
        "Punctuation": {"behavior": "Contiguous"},
        "Digits": {"individual_digits": True},
        "CharDelimiterSplit": {"delimiter": "-"},
        "FixedLength": {"length": 2},
        "Sequence": {"pretokenizers": [{"type": "Whitespace"}]},
    },
    "model": {
        "BPE": {"vocab": VOCAB, "merges": ["#version: 0.2", "a b"], "unk_token": "?"},
        "WordPiece": {
            "vocab": VOCAB,
            "unk_token": "?",
            "continuing_subword_prefix": "@",
            "max_input_chars_per_word": 7,
        },
        "WordLevel": {"vocab": VOCAB, "unk_token": "?"},
        "Unigram": {"vocab": [["?", 0], ["a", -1.5]], "unk_id": 0, "byte_fallback": True},
    },
    "post_processor": {
        "BertProcessing": ENDS,
        "RobertaProcessing": {**ENDS, "trim_offsets": False, "add_prefix_space": True},
        "ByteLevel": BYTE_LEVEL,
        "TemplateProcessing": {"single": [A], "pair": [B, A], "special_tokens": {}},
        "Sequence": {"processors": [{"type": "BertProcessing", **ENDS}]},
    },
    "decoder": {
        "ByteFallback": {},
        "Fuse": {},
        "ByteLevel": BYTE_LEVEL,
        "Metaspace": METASPACE,
        "WordPiece": {"prefix": "@", "cleanup": False},
        "BPEDecoder": {"suffix": "@"},
        "CTC": {"pad_token": "a", "word_delimiter_token": "b", "cleanup": False},
        "Strip": {"content": "a", "start": 1, "stop": 2},
        "Replace": {**PATTERN, "content": "b"},
        "Sequence": {"decoders": [{"type": "Fuse"}]},
    },
}
