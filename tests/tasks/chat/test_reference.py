"""Chats, against transformers."""

from itertools import product

import pytest
from transformers import PreTrainedTokenizerFast

from app.errors import RequestError
from app.tasks.chat import Conversation, render_chat, tokenize_chat
from tests.registry.folders import entry_of
from tests.support import SHARED, hub_folder
from tests.tasks.conversations import TOOLS, conversations, parts, said
from tests.tasks.models import KINDS, entry_with, reference

ROLES = {"bos_token": "<s>", "eos_token": "</s>"}
TEMPLATES = sorted((SHARED / "templates").glob("*.jinja"))
ENDINGS = [
    {"add_generation_prompt": True},
    {"add_generation_prompt": False},
    {"add_generation_prompt": False, "continue_final_message": True},
]
TURNS = (
    "{{ bos_token }}{% for m in messages %}<|turn|>{{ m.role }}\n"
    "{{ m.content | trim }}{{ m.tool_calls | tojson if m.tool_calls }}</s>\n{% endfor %}"
)

every_template = pytest.mark.parametrize("path", TEMPLATES, ids=lambda path: path.stem)


def both(source, kind="byte_bpe"):
    config = {"chat_template": source, **ROLES}
    theirs = PreTrainedTokenizerFast(tokenizer_object=reference(kind), **config)
    return entry_with(reference(kind), **config), theirs


def outcome(function, failure, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except failure:
        return None


@every_template
def test_templates_render_alike(path):
    entry, theirs = both(path.read_text())
    rendered = 0
    options = [{}, {"enable_thinking": False}]
    for messages, tools, ending, args in product(
        conversations("é 語"), [None, TOOLS], ENDINGS, options
    ):
        expected = outcome(
            theirs.apply_chat_template, Exception, messages, tools, tokenize=False, **ending, **args
        )
        chat = Conversation(messages, tools, template_args=args, **ending)
        assert outcome(render_chat, RequestError, entry, chat) == expected
        rendered += expected is not None
    assert rendered >= 12


@every_template
def test_text_parts_reach_the_prompt_as_text(path):
    entry, theirs = both(path.read_text())
    compared = 0
    for roles, tools in product([["user"], ["system", "user", "assistant", "user"]], [None, TOOLS]):
        texts = [(f"first{index}", f"second{index}") for index in range(len(roles))]
        split = [said(role, parts(*pair)) for role, pair in zip(roles, texts, strict=True)]
        joined = [said(role, "".join(pair)) for role, pair in zip(roles, texts, strict=True)]
        if as_strings := outcome(render_chat, RequestError, entry, Conversation(joined, tools)):
            prompt = render_chat(entry, Conversation(split, tools))
            assert all(text in prompt for pair in texts for text in pair if text in as_strings)
            assert "'text'" not in prompt
            assert prompt == as_strings or prompt == theirs.apply_chat_template(
                split, tools, tokenize=False, add_generation_prompt=True
            )
            compared += 1
    assert compared


def assert_same_ids(entry, theirs):
    added = [token.content for token in entry.tokenizer.vocabulary.added]
    controls = [*added[:8], *added[-8:], *entry.special_tokens.values()]
    texts = ["plain", "".join(controls), " a\n".join(controls), "\n\n".join(controls) + " <"]
    compared = 0
    for text, tools, ending, sanitize in product(texts, [None, TOOLS], ENDINGS, [False, True]):
        for messages in conversations(text):
            options = {"sanitize_control_tokens": sanitize, "return_dict": False, **ending}
            expected = outcome(theirs.apply_chat_template, Exception, messages, tools, **options)
            chat = Conversation(messages, tools, **ending)
            got = outcome(tokenize_chat, RequestError, entry, chat, sanitize=sanitize)
            assert (got and got[1].ids.tolist()) == expected, (messages, options)
            compared += expected is not None
    assert compared > 100


@pytest.mark.parametrize("kind", KINDS)
def test_ids_are_alike_on_each_kind_of_model(kind):
    assert_same_ids(*both(TURNS, kind))


def test_ids_are_alike_on_a_published_model():
    folder = hub_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert_same_ids(entry_of(folder), PreTrainedTokenizerFast.from_pretrained(folder))
