"""Random tokenizers, made of every component and option of the format, and text to try them on."""

import base64
import json
import random
import struct
from contextlib import suppress

import tokenizers
from tokenizers import trainers

from app.verify.reference import RefusalError, failures

FRAGMENTS = [
    *"aaabbcdesstxAB  \t\n.,'-_#012",
    *[
        "the",
        " the",
        "ing",
        "ab",
        "Hello",
        " world",
        "'s",
        "'LL",
        " n't",
        "  ",
        "\r\n",
        "...",
        "123",
    ],
    *"éÉßẞſİıΣςǅªﬁ½²Ⅷ٣ŉ㍿ﷺ\u212b\u32ff\u0344\U0001d400",  # case and compatibility forms
    *"\u0301\u0323\u0327\u0345\u05b0\u093e\u1df6\u20d0\ufe0f\u3099",  # marks
    *"中文カかーｶﾞ한\u1112\u1161\u11abжЖاก\u0600\U0002b820\U00020000",
    *"\0\x01\x1c\x7f\x85\xa0\xad\u200b\u200d\u2028\u3000\ufeff\ufffd\ue000\U0010ffff",
    *"▁ĠĊč¿。$€©😀\U0001fae9\U00011f04",
    *["e\u0301", "क्षि", "👩\u200d👧", "🇫🇷", "##", "</w>", "<0x41>", "<0xC3>", "|"],
]
ADDED = ["<s>", "</s>", "[MASK]", "<m", "ab", "abc", "bc", "the", "Hello", "é", "čaj", "ﬁx", "中"]
ADDED += [" ", "  ", "\n", " x", "a b", "▁a", "Ġt", "12", "<0x41>", "😀"]
LITERALS = [" ", "a", "ab", "aa", "-", ".", "▁", "é", "\n", "  ", "中", "\u0301", "Ġ", ""]
REGEXES = [
    *[r"\s+", r" {2,}", r"\w+", r"\d", r"\p{N}{1,3}", r"\p{L}+|\p{P}", r"[^\s\p{L}]+", r"."],
    *[r"a*", r"\b", r"^", r"$", r"^\s+|\s+$", r"(?=\p{Lu})", r"(?<=a)b?", r"(.)\1", r"(?i)ss|é"],
    *[r"<.*?>|\S", r"\s+(?!\S)|\s+", r"\p{Han}|\p{M}+", r"(?i:'s|'ll)| ?\p{L}+|\s*[\r\n]+"],
]
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
CHARSMAP = {"ª": "a", "ﬁ": "fi", "½": "1⁄2", "㍿": "株式会社", "\t": " ", "\r": " ", "\xa0": " "}
CHARSMAP |= {"\x01": "", "\x7f": "", "\ufeff": "", "\u200d": " ", "A": "a", "▁": " ", "ｶ": "カ"}
CHARSMAP |= {"e\u0301": "é", "a\u0323": "ạ", "ｶﾞ": "ガ", "\u0327": "\u0328", "©": "(c)"}


def charsmap(rules):
    """SentencePiece's double-array trie, wastefully: each node has a block of its own."""
    keys = {key.encode(): text.encode() + b"\0" for key, text in rules.items()}
    prefixes = sorted({b""} | {key[: size + 1] for key in keys for size in range(len(key))})
    blocks = {prefix: 256 * number for number, prefix in enumerate(prefixes, 1)}
    units = [blocks[b""] << 10] + [0] * (256 * len(blocks) + 255)
    replacements = b""
    for prefix in prefixes[1:]:
        at = blocks[prefix[:-1]] ^ prefix[-1]
        units[at] = (at ^ blocks[prefix]) << 10 | (prefix in keys) << 8 | prefix[-1]
        if prefix in keys:
            units[blocks[prefix]] = 1 << 31 | len(replacements)
            replacements += keys[prefix]
    trie = struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units)
    return base64.b64encode(trie + replacements).decode()


class Dice(random.Random):
    def one(self, *choices):
        return self.choice(choices)

    def chance(self, probability=0.5):
        return self.random() < probability

    def flags(self, *names, probability=0.5):
        return {name: self.chance(probability) for name in names}

    def some(self, choices, most):
        return self.sample(choices, self.randint(0, most))

    def component(self, **kinds):
        kind = self.choice(list(kinds))
        return {"type": kind, **kinds[kind]}

    def stage(self, make, members):
        """No component, one, or a sequence of them."""
        sequence = {"type": "Sequence", members: [make(self) for _ in range(self.randint(0, 4))]}
        return self.one(None, make(self), make(self), sequence, sequence, sequence)

    def text(self, fragments, most=20):
        return "".join(self.choices(fragments, k=self.randint(0, most)))


def pattern(dice):
    return dice.one({"String": dice.choice(LITERALS)}, {"Regex": dice.choice(REGEXES)})


def replace(dice):
    return {"pattern": pattern(dice), "content": dice.one("", " ", "▁", "x", "xy", "é ")}


def byte_level(dice):
    return dice.flags("add_prefix_space", "trim_offsets", "use_regex")


def metaspace(dice):
    scheme = dice.one("always", "first", "never")
    return {"replacement": dice.one(*"▁▁▁_ "), "prepend_scheme": scheme, "split": dice.chance()}


def normalizer(dice):
    bert = dice.flags("clean_text", "handle_chinese_chars", "lowercase")
    rules = dict(dice.sample(list(CHARSMAP.items()), 12))
    return dice.component(
        **{name: {} for name in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt"]},
        ByteLevel={},
        BertNormalizer=bert | {"strip_accents": dice.one(None, True, False)},
        Strip=dice.flags("strip_left", "strip_right", probability=0.7),
        Replace=replace(dice),
        Prepend={"prepend": dice.one("▁", "▁", " ", "ab", "")},
        Precompiled={"precompiled_charsmap": charsmap(rules)},
    )


def pre_tokenizer(dice):
    behavior = {"behavior": dice.choice(BEHAVIORS)}
    split = {"type": "Split", "pattern": pattern(dice), "invert": dice.chance(0.3), **behavior}
    other = dice.component(
        Whitespace={},
        WhitespaceSplit={},
        BertPreTokenizer={},
        UnicodeScripts={},
        Punctuation=behavior,
        Digits=dice.flags("individual_digits"),
        CharDelimiterSplit={"delimiter": dice.one(*" a-中")},
        FixedLength={"length": dice.one(1, 2, 3, 5, 1000)},
    )
    common = dice.component(ByteLevel=byte_level(dice), Metaspace=metaspace(dice))
    return dice.one(split, other, other, common, common)


def decoder(dice):
    return dice.component(
        ByteLevel=byte_level(dice),
        ByteFallback={},
        Fuse={},
        Metaspace=metaspace(dice),
        WordPiece={"prefix": dice.one("##", "##", "▁", ""), "cleanup": dice.chance()},
        BPEDecoder={"suffix": dice.one("</w>", "</w>", "a", "")},
        CTC={"pad_token": dice.one("<s>", "a", ""), "word_delimiter_token": dice.one("|", "|", "")}
        | dice.flags("cleanup"),
        Strip={"content": dice.one(*" ▁a"), "start": dice.randint(0, 2), "stop": dice.one(0, 0, 1)},
        Replace=replace(dice),
    )


def template(dice):
    def pieces(*sequences):
        parts = [("Sequence", name) for name in sequences]
        parts += [("SpecialToken", name) for name in dice.some(["<s>", "</s>", "</s>", "two"], 3)]
        dice.shuffle(parts)
        return [{kind: {"id": name, "type_id": dice.randint(0, 2)}} for kind, name in parts]

    specials = [("<s>", [1], ["<s>"]), ("</s>", [2], ["</s>"]), ("two", [2, 0], ["x", "y"])]
    return {
        "single": pieces("A"),
        "pair": pieces("A", "B"),
        "special_tokens": {
            name: {"id": name, "ids": ids, "tokens": tokens} for name, ids, tokens in specials
        },
    }


def post_processor(dice):
    ends = {"cls": ["<s>", 1], "sep": ["</s>", 2]}
    framing = dice.component(
        BertProcessing=ends,
        RobertaProcessing=ends | dice.flags("trim_offsets", "add_prefix_space"),
        TemplateProcessing=template(dice),
    )
    trimming = {"type": "ByteLevel", **byte_level(dice)}
    members = dice.one(
        [trimming, framing],
        [trimming, framing],
        [framing, trimming],
        [framing],
        [trimming, trimming],
        [],
    )
    return dice.one(None, framing, framing, trimming, {"type": "Sequence", "processors": members})


def trained_model(dice, stages, corpus):
    """Train on what the stages make of the corpus, then set the options that training ignores."""
    kind = dice.one("BPE", "BPE", "BPE", "Unigram", "Unigram", "WordPiece", "WordLevel")
    affixes = {}
    if kind == "WordPiece" or (kind == "BPE" and dice.chance(0.25)):
        affixes["continuing_subword_prefix"] = dice.one("##", "##", "▁", "")
    if kind == "BPE" and dice.chance(0.25):
        affixes["end_of_word_suffix"] = dice.one("</w>", "_")
    fallback_bytes = [f"<0x{byte:02X}>" for byte in range(dice.one(0, 0, 0xE0, 256))]
    specials = ["<unk>", "<s>", "</s>", *fallback_bytes]
    trainer = getattr(trainers, f"{kind.replace('BPE', 'Bpe')}Trainer")(
        vocab_size=len(specials) + dice.randint(250, 400),
        special_tokens=specials,
        show_progress=False,
        **affixes,
    )
    student = tokenizers.Tokenizer(getattr(tokenizers.models, kind)())
    student.train_from_iterator(pieces_of(corpus, stages), trainer)
    options = {
        "BPE": dice.flags("fuse_unk", "byte_fallback", "ignore_merges")
        | {"unk_token": dice.one(*4 * ["<unk>"], None, None, "absent")},
        "Unigram": {"unk_id": dice.one(0, 0, 0, 0, None), "byte_fallback": dice.chance()},
        "WordPiece": {"unk_token": "<unk>", "max_input_chars_per_word": dice.one(4, 100)},
        "WordLevel": {"unk_token": "<unk>"},
    }
    return json.loads(student.to_str())["model"] | options[kind]


def pieces_of(corpus, stages):
    """What a model would be given. With no vocabulary, Unigram reports each piece as it is."""
    echo = {"type": "Unigram", "vocab": [["<unk>", 0.0]], "unk_id": 0}
    splitter = tokenizers.Tokenizer.from_str(json.dumps(stages | {"model": echo}))
    pieces = ["ab"]
    for text in corpus:
        with suppress(RefusalError), failures():
            pieces += splitter.encode(text).tokens
    return pieces


def added_token(dice, content):
    rare = dice.flags("single_word", "lstrip", "rstrip", probability=0.25)
    return {"id": 0, "content": content, **rare, **dice.flags("normalized", "special")}


def random_pipeline(dice):
    """A tokenizer.json, and the fragments that texts for it should be made of."""
    fragments = [*dice.sample(FRAGMENTS, 40), *"ab   "]
    stages = {
        "normalizer": dice.stage(normalizer, "normalizers"),
        "pre_tokenizer": dice.stage(pre_tokenizer, "pretokenizers"),
    }
    model = trained_model(dice, stages, [dice.text(fragments, 10) for _ in range(25)])
    added = dice.some(ADDED, 6)
    pipeline = stages | {
        "added_tokens": [added_token(dice, content) for content in added],
        "model": model,
        "post_processor": post_processor(dice),
        "decoder": dice.stage(decoder, "decoders"),
    }
    return pipeline, fragments + 2 * added + dice.sample(FRAGMENTS, 6)
