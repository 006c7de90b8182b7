"""Every component, with each of its fields left out in turn, against the reference's reading."""

import json

import pytest
from tokenizers import Tokenizer

from app.errors import ConfigError
from app.spec.tokenizer import parse_tokenizer
from tests.spec.examples import COMPONENTS, ENDS, VOCAB

MODEL = {"type": "WordLevel", "vocab": VOCAB, "unk_token": "?"}

each_component = pytest.mark.parametrize(
    ("stage", "name"), [(stage, name) for stage, names in COMPONENTS.items() for name in names]
)


def file_with(stage, component):
    return json.dumps({"model": MODEL, stage: component})


def as_the_reference_reads(text):
    try:
        return json.loads(Tokenizer.from_str(text).to_str())
    except Exception:
        return None


def as_we_read(text):
    try:
        spec, notes = parse_tokenizer(text)
    except ConfigError:
        return None, []
    return json.loads(Tokenizer.from_str(spec.to_json().decode()).to_str()), notes


@each_component
def test_a_whole_component_is_read_without_a_note(stage, name):
    text = file_with(stage, {"type": name, **COMPONENTS[stage][name]})
    assert as_we_read(text) == (as_the_reference_reads(text), [])
    assert getattr(parse_tokenizer(text)[0], stage).type == name


@each_component
def test_a_field_left_out_is_read_as_the_reference_does_or_noted_or_refused(stage, name):
    component = {"type": name, **COMPONENTS[stage][name]}
    for left_out in component:
        text = file_with(stage, {key: component[key] for key in component if key != left_out})
        ours, notes = as_we_read(text)
        if reference := as_the_reference_reads(text):
            assert ours == reference, left_out
        else:
            assert ours is None or notes, left_out


@each_component
def test_an_unknown_type_loads_only_where_the_reference_goes_by_shape(stage, name):
    text = file_with(stage, {"type": "Unheard", **COMPONENTS[stage][name]})
    assert as_we_read(text)[0] == as_the_reference_reads(text)


@pytest.mark.parametrize("flag", [True, None, "true", 1])
@pytest.mark.parametrize("name", ["BertProcessing", "RobertaProcessing"])
def test_its_flags_and_not_its_type_make_a_post_processor_robertas(name, flag):
    component = {"type": name, **ENDS, "trim_offsets": flag, "add_prefix_space": False}
    text = file_with("post_processor", component)
    assert as_we_read(text)[0] == as_the_reference_reads(text)


@pytest.mark.parametrize("stage", ["pre_tokenizer", "decoder"])
@pytest.mark.parametrize(
    "legacy",
    [
        {"add_prefix_space": True, "str_rep": "▁"},
        {"add_prefix_space": True, "prepend_scheme": "never"},
        {"add_prefix_space": False, "prepend_scheme": "never", "split": None},
        {"add_prefix_space": False, "prepend_scheme": "first"},
    ],
)
def test_the_older_metaspace(stage, legacy):
    text = file_with(stage, {"type": "Metaspace", "replacement": "▁", **legacy})
    assert as_we_read(text) == (as_the_reference_reads(text), [])
