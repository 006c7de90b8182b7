import gc
import json

import pytest
from tokenizers import Tokenizer

from app.errors import ConfigError
from app.spec.tokenizer import parse_tokenizer
from tests.support import ROOT, SHARED, needs_shared

VOCAB = {"a": 0, "b": 1, "ab": 2, " ": 3, "a ": 4}
BPE = {"type": "BPE", "vocab": VOCAB, "merges": [["a", "b"]]}
SPLIT = {"type": "Split", "pattern": {"String": "-"}, "behavior": "Removed", "invert": False}
A, B = ({"Sequence": {"id": id, "type_id": 0}} for id in "AB")
END = {"SpecialToken": {"id": "$", "type_id": 0}}


def parse(**fields):
    return parse_tokenizer(json.dumps({"model": BPE, **fields}))


def template(single=(A, END), pair=(A, B, END), **special):
    specials = {"$": {"id": "$", "ids": [9], "tokens": ["$"], **special}}
    pieces = {"single": single, "pair": pair, "special_tokens": specials}
    return {"post_processor": {"type": "TemplateProcessing", **pieces}}


def split(**changes):
    fields = {key: value for key, value in (SPLIT | changes).items() if value is not None}
    return {"pre_tokenizer": fields}


@pytest.mark.parametrize(
    ("written", "meant", "note"),
    [
        ({"model": BPE | {"dropout": 0.1}}, {}, '"dropout" is a training aid'),
        ({"model": BPE | {"type": "bpe"}}, {}, '"bpe" is read as "BPE"'),
        ({"model": BPE | {"merges": {}}}, {"model": BPE | {"merges": []}}, "is read as []"),
        ({"model": BPE | {"merges": None}}, {"model": BPE | {"merges": []}}, "is left out"),
        ({"model": BPE | {"merges": ["a  "]}}, {"model": BPE | {"merges": [["a", " "]]}}, "spaces"),
        ({"model": BPE | {"byteFallback": True}}, {}, 'ignored; was "byte_fallback" meant?'),
        ({"version": 1.0}, {}, '"version" is read as "1.0"'),
        ({"preTokenizer": SPLIT}, split(), '"preTokenizer" is read as "pre_tokenizer"'),
        (split(behavior="removed"), split(), '"removed" is read as "Removed"'),
        (split(behavior=None, behaviour="Removed"), split(), '"behaviour" is read as "behavior"'),
        (split(pattern={"string": "-"}), split(), '"string" is read as "String"'),
        (split(invert=None), split(), '"invert" is left out, and is read as false'),
        (split(invert="true"), split(invert=True), "pre_tokenizer.invert: values such as"),
        (template(id=9), template(), 'a numeric "id"'),
        (template(tokens=[]), template(), '"tokens" does not spell the "ids"'),
        (template(single=[END]), template(), "is read as: A $"),
    ],
)
def test_a_slip_with_one_reading_is_repaired_with_a_note(written, meant, note):
    spec, notes = parse(**written)
    assert (spec, []) == parse(**meant)
    assert len(notes) == 1
    assert note in notes[0]


def test_an_omitted_second_sequence_follows_the_first():
    _, notes = parse(**template(pair=[END, A, END]))
    assert notes == ['the "pair" template omits the text, and is read as: $ A B $']


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"model": None}, '"model" is missing'),
        ({"colour": 1}, "colour: there is no such field"),
        ({"version": "3.0"}, "version: should be '1.0', not '3.0'"),
        ({"model": BPE | {"type": "Morfessor"}}, "model: unknown type 'Morfessor'; use 'BPE', "),
        ({"model": BPE | {"vocab": {"a b": -1}}}, "model.vocab['a b']: should be greater than"),
        ({"model": BPE | {"vocab": {"a": 2**21}}}, "model.vocab.a: should be less than 2097152"),
        ({"model": BPE | {"merges": [["a", "b"], ["a"]]}}, "model.merges[1]: should have two"),
        ({"model": BPE | {"merges": ["ab"]}}, "model: the merge 'ab' has 0 readings"),
        ({"model": {"vocab": [["a", 0.0]], "unk_id": 1}}, 'model: "unk_id" is 1, past the end'),
        ({"model": {"vocab": [["a", float("nan")]]}}, "model.vocab[0][1]: should be a finite"),
        (split(behavior=None), 'pre_tokenizer: "behavior" is missing'),
        (split(pattern="-"), "pre_tokenizer.pattern: should be an object, not '-'"),
        (split(pattern={}), 'pre_tokenizer.pattern: should have one key, "String" or "Regex"'),
        (split(invert="perhaps"), "pre_tokenizer.invert: should be a valid boolean"),
        (
            {"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}, {}]}},
            'normalizer.normalizers[1]: "type" is missing',
        ),
        (
            template(single=[A, {"SpecialToken": {"id": "#", "type_id": 0}}]),
            'post_processor: a template uses "#"; define it in "special_tokens"',
        ),
        (
            template(single=[A, {"SpecialToken": {"id": "$", "ids": [1]}}]),
            'post_processor: "$" has other "ids" in a template',
        ),
        (template(single=[A, B]), 'post_processor: the "single" template uses sequence B'),
    ],
)
def test_an_error_gives_the_place_and_the_cause(written, message):
    with pytest.raises(ConfigError) as raised:
        parse(**written)
    assert str(raised.value).startswith(message)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"model": {,}}', "not valid JSON: .* line 2 column 11"),
        ("", "not valid JSON"),
        ("[]", "should be an object"),
        ('{"model": "\\ud800"}', "not valid JSON"),
        ('{"normalizer":' * 100_000, "recursion limit"),
    ],
    ids=["syntax", "empty", "list", "surrogate", "nesting"],
)
def test_text_that_is_no_json_object_is_refused(text, message):
    with pytest.raises(ConfigError, match=message):
        parse_tokenizer(text)
    assert gc.isenabled()


def test_the_summary_has_the_stages_without_their_tables():
    summary = parse(**split())[0].summary()
    assert summary["pre_tokenizer"] == SPLIT
    assert summary["model"]["type"] == "BPE"
    assert not summary["model"].keys() & {"vocab", "merges"}


def test_quantum_gets_its_text_back():
    spec, notes = parse_tokenizer(
        (ROOT / "tokenizers_cfg/quantum/tokenizer.json").read_text("utf-8")
    )
    assert notes[-2:] == [
        'the "single" template omits the text, and is read as: A <|endoftext|>',
        'the "pair" template omits the text, and is read as: A B <|endoftext|>',
    ]
    reference = Tokenizer.from_str(spec.to_json().decode())
    assert reference.encode("<|quantum|>", "<|classical|>").ids == [1, 2, 0]


@needs_shared
def test_published_files_are_written_back_as_the_reference_reads_them():
    paths = SHARED.glob("tokenizers/*/tokenizer.json")
    paths = [path for path in paths if not path.parent.name.startswith("reject-")]
    assert paths
    for path in paths:
        spec, _ = parse_tokenizer(path.read_text("utf-8"))
        written = Tokenizer.from_str(spec.to_json().decode())
        assert written.to_str() == Tokenizer.from_file(str(path)).to_str(), path
