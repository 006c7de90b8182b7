"""Measure the reference's Unicode tables, and write them to app/engine/unicode/tables.zip.

    uv run python -m scripts.probe_unicode

Each probe sends every code point through one component, as one long string. `unicodedata` and
`regex` only suggest what to ask; the reference gives the answers.
"""

import struct
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import orjson
import regex
from regex._regex_core import PROPERTIES
from tokenizers import Regex, normalizers, pre_tokenizers

from app.engine.unicode import hangul

TARGET = Path(__file__).parents[1] / "app/engine/unicode/tables.zip"
EVERY_CHAR = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
INERT = "\U0010ffff"  # a noncharacter, which no normalizer touches or produces


def points(chars: str) -> np.ndarray:
    return np.frombuffer(chars.encode("utf-32-le"), "<u4")


def bounds(chars: str) -> list[int]:
    """A set as the file stores it: the first and last code point of each range."""
    mask = np.zeros(0x110000, np.int8)
    mask[points(chars)] = 1
    edges = np.flatnonzero(np.diff(mask, prepend=0, append=0))
    edges[1::2] -= 1
    return edges.tolist()


def without(chars: str, removed: str) -> str:
    return chars.translate(dict.fromkeys(map(ord, removed)))


def normalize_each(normalizer, texts, separator: str = INERT) -> dict[str, str]:
    texts = [text for text in texts if separator not in text]
    results = normalizer.normalize_str(separator.join(texts)).split(separator)
    return dict(zip(texts, results, strict=True))


def changes(normalizer) -> dict[str, str]:
    return {old: new for old, new in normalize_each(normalizer, EVERY_CHAR).items() if new != old}


def pieces(pre_tokenizer, text: str) -> list[str]:
    return [piece for piece, _ in pre_tokenizer.pre_tokenize_str(text)]


def runs_like(pre_tokenizer, example: str, chars: str = EVERY_CHAR) -> str:
    """The characters that a pre-tokenizer keeps in one run with `example`."""
    runs = pieces(pre_tokenizer, chars)
    return "".join(run for run in runs if len(pieces(pre_tokenizer, example + run[0])) == 1)


def probe_chars():
    def removed_by(pre_tokenizer) -> str:
        return without(EVERY_CHAR, "".join(pieces(pre_tokenizer, EVERY_CHAR)))

    def turned_into(result: str, table: dict[str, str]) -> str:
        return "".join(old for old, new in table.items() if new == result)

    def bert(option: str) -> dict[str, str]:
        options = ["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"]
        return changes(normalizers.BertNormalizer(**{name: name == option for name in options}))

    cleaning = bert("clean_text")
    sets = {
        "white_space": removed_by(pre_tokenizers.WhitespaceSplit()),
        "word": runs_like(pre_tokenizers.Whitespace(), "a"),
        "punctuation": removed_by(pre_tokenizers.Punctuation("removed")),
        "numeric": runs_like(pre_tokenizers.Digits(), "1"),
        "mark": turned_into("", changes(normalizers.StripAccents())),
        "bert_control": turned_into("", cleaning),
        "bert_space": turned_into(" ", cleaning) + " ",
        "bert_chinese": "".join(bert("handle_chinese_chars")),
        "bert_accent": turned_into("", bert("strip_accents")),
    }
    return {name: bounds(members) for name, members in sets.items()}


def probe_mapping(normalizer):
    syllables = hangul.decompositions()
    table = {ord(old): new for old, new in changes(normalizer).items()}
    return [(old, new) for old, new in table.items() if syllables.get(old) != new]


def probe_combining_classes():
    """A mark is what moves when put between the highest class and the lowest.

    The reference shows only the order of classes. Their numbers never change between versions.
    """
    nfd = normalizers.NFD()
    whole = without(EVERY_CHAR, "".join(changes(nfd)))
    results = normalize_each(nfd, (f"\u0345{char}\u0334" for char in whole))
    marks = [old[1] for old, new in results.items() if new != old]
    return [(ord(mark), unicodedata.combining(mark)) for mark in marks]


def probe_compositions():
    candidates = {}
    for char in EVERY_CHAR:
        parts = unicodedata.decomposition(char).split()
        if (
            len(parts) == 2
            and not parts[0].startswith("<")
            and "HANGUL" not in unicodedata.name(char)
        ):
            candidates["".join(chr(int(part, 16)) for part in parts)] = char
    results = normalize_each(normalizers.NFC(), candidates)
    return [[*map(ord, pair + char)] for pair, char in candidates.items() if results[pair] == char]


def probe_scripts():
    splitter = pre_tokenizers.UnicodeScripts()
    # Only a character without a script follows both a Latin and a Greek letter without a cut.
    cuts = (pieces(splitter, letter + letter.join(EVERY_CHAR))[1:] for letter in "aα")
    remaining = "".join(sorted({piece[0] for split in cuts for piece in split}))
    groups = {"Any": without(EVERY_CHAR, remaining)}
    while remaining:
        members = runs_like(splitter, remaining[0], remaining)
        typical = members[len(members) // 2]
        name = next(n for n in PROPERTIES["SCRIPT"][1] if regex.match(rf"\p{{sc={n}}}", typical))
        groups[name.title()] = members
        remaining = without(remaining, members)
    return {name: bounds(members) for name, members in groups.items()}


@cache
def grapheme_marker():
    """A Precompiled normalizer that turns a grapheme of under six bytes into one `x`.

    Its keys are single bytes: all but the line feed, and the first byte of an acute accent.
    """
    root, leaf, has_leaf, offset_shift = 256, 512, 1 << 8, 10
    units = [root << offset_shift] + [0] * 767
    for byte in set(range(1, 256)) - {0x0A, 0xCC}:
        units[root ^ byte] = byte | has_leaf | (root ^ byte ^ leaf) << offset_shift
    units[leaf] = 1 << 31
    return normalizers.Precompiled(struct.pack("<769I", 4 * len(units), *units) + b"x\0")


def joining(context: str, chars: str) -> str:
    """The characters that, put into `context`, hold its last character in an earlier grapheme.

    If that character starts a grapheme instead, the marker swallows an accent that follows it.
    """
    texts = (context.format(char) + "\u0301" for char in chars)
    results = normalize_each(grapheme_marker(), texts, "\n")
    return "".join(old[context.index("{")] for old, new in results.items() if new[-1] != "x")


def probe_graphemes():
    chars = without(EVERY_CHAR, "\r\n")
    after_letter = normalize_each(grapheme_marker(), ("a" + char for char in chars), "\n")
    extenders = "".join(old[1] for old, new in after_letter.items() if new == "x")
    prepend = joining("{}é", chars)
    others = without(chars, extenders + prepend)
    extend = joining("©{}\u200d©", extenders)
    linkers = joining("क{}क", extenders)
    sets = {
        "Control": without(others, joining("{}\u20d0", others)),
        "Extend": extend,
        "SpacingMark": without(extenders, extend + "\u200d"),
        "Prepend": prepend,
        "Extended_Pictographic": joining("{}\u200d©", others),
        "InCB_Consonant": joining("{}\u094dक", others),
        "InCB_Linker": linkers,
        "InCB_Extend": without(joining("क\u094d{}क", extenders), linkers),
    }
    for name in ["CR", "LF", "ZWJ", "Regional_Indicator", "L", "V", "T", "LV", "LVT"]:
        sets[name] = "".join(regex.findall(rf"\p{{GCB={name}}}", EVERY_CHAR))  # settled classes
    return {name: bounds(members) for name, members in sets.items()}


def property_names() -> list[str]:
    """Every name that might be Oniguruma's, lowercase and without separators."""
    names = {*PROPERTIES, *PROPERTIES["GC"][1], *PROPERTIES["SCRIPT"][1]}
    names |= {"In" + block for block in PROPERTIES["BLOCK"][1]}
    names |= {"Any", "ASCII", "Newline", "PosixPunct"}
    return sorted({name.lower() for name in names if name.isalnum()})


def probe_properties():
    names, sets = {}, {}
    for name in property_names():
        try:
            others = Regex(rf"[^\p{{{name}}}]+")
        except Exception:  # the reference raises nothing narrower
            continue
        members = normalizers.Replace(others, "").normalize_str(EVERY_CHAR)
        names[name] = sets.setdefault(tuple(bounds(members)), len(sets))
    return {"names": names, "sets": list(sets)}


def probe_case_folds():
    def matches(char: str, fold: str) -> bool:
        return not normalizers.Replace(Regex(f"(?i){fold}"), "").normalize_str(char)

    # The reference's lowercase supplies the letters that are newer than this Python.
    lower = changes(normalizers.Lowercase())
    folds = ((char, lower.get(char, char).casefold()) for char in EVERY_CHAR)
    return [(ord(char), fold) for char, fold in folds if fold != char and matches(char, fold)]


PROBES: dict[str, Callable[[], object]] = {
    "chars": probe_chars,
    "lowercase": lambda: probe_mapping(normalizers.Lowercase()),
    "nmt": lambda: probe_mapping(normalizers.Nmt()),
    "nfd": lambda: probe_mapping(normalizers.NFD()),
    "nfkd": lambda: probe_mapping(normalizers.NFKD()),
    "combining_classes": probe_combining_classes,
    "compositions": probe_compositions,
    "scripts": probe_scripts,
    "graphemes": probe_graphemes,
    "case_folds": probe_case_folds,
    "properties": probe_properties,
}


def write(tables: dict[str, object]) -> None:
    with ZipFile(TARGET, "w") as archive:
        for name, table in tables.items():
            undated = ZipInfo(f"{name}.json")  # so that equal tables give an equal file
            archive.writestr(undated, orjson.dumps(table), ZIP_DEFLATED)


def main() -> None:
    tables = {}
    for name, probe in PROBES.items():
        print(f"Probing {name}", flush=True)
        tables[name] = probe()
    write(tables)


if __name__ == "__main__":
    main()
