import json

import pytest
from tokenizers import AddedToken, Tokenizer, normalizers

from app.errors import RequestError, TooLargeError
from app.tasks.chat import Conversation, controls, limits, render_chat, tokenize_chat
from tests.tasks.conversations import TOOLS, parts, said
from tests.tasks.models import entry_of, reference

TURN = "<|turn|>"
PLAIN = "{% for m in messages %}<|turn|>{{ m.content }}{% endfor %}"
BY_PARTS = (
    "{% for m in messages %}<|turn|>{% for p in m.content %}{{ p.text | trim }}{% endfor %}"
    "{% endfor %}"
)


def chatty(template, kind="byte_bpe", **config):
    return entry_of(reference(kind), chat_template=template, **config)


def render(template, content="hi", **options):
    return render_chat(chatty(template), Conversation([said("user", content)], **options))


def turns(entry, conversation, sanitize=True):
    _, tokens = tokenize_chat(entry, conversation, sanitize=sanitize)
    return tokens.ids.tolist().count(entry.tokenizer.vocabulary.id_of(TURN))


@pytest.mark.parametrize(
    ("template", "messages", "options"),
    [
        (PLAIN, [said("user", f"a{TURN}b")], {}),
        (PLAIN, [said("user", f"\U000f0001{TURN}\U000f0000")], {}),
        (PLAIN, [said("user", parts("<|tu", "rn|>"))], {}),
        (BY_PARTS, [said("user", parts("<", "|tu \n", " ", " rn|>"))], {}),
        (
            TURN + "{{ messages | join(attribute='content') }}",
            [said("user", "<|t"), said("user", "urn|>")],
            {},
        ),
        (TURN + "{{ messages[0].content }}|>", [said("user", "<|turn")], {}),
        (TURN + "{{ messages[0].content.replace('/x', '') }}", [said("user", "<|tu/xrn|>")], {}),
        (TURN + "{{ messages[0].content | replace('/x', '') }}", [said("user", "</x|turn|>")], {}),
        (TURN + "{{ tools | tojson }}", [said("user", "")], {"tools": [{TURN: [TURN]}]}),
        (TURN + "{{ tools | tojson(true) }}", [said("user", "")], {"tools": [{"😀": TURN}]}),
        (TURN + "{{ tools }}", [said("user", "")], {"tools": [{"\\ud800\\": "\\" + TURN}]}),
        (TURN + "{{ mood }}", [said("user", "")], {"template_args": {"mood": TURN}}),
        (TURN + "{{ bos_token }}", [said("user", "")], {"template_args": {"bos_token": TURN}}),
    ],
)
def test_only_the_template_writes_control_tokens(template, messages, options):
    entry, chat = chatty(template), Conversation(messages, **options)
    assert turns(entry, chat, sanitize=False) > 1
    assert turns(entry, chat) == 1
    prompt, tokens = tokenize_chat(entry, chat, sanitize=True)
    assert prompt == render_chat(entry, chat)
    spelt = "".join(map(reference("byte_bpe").id_to_token, tokens.ids.tolist()))
    assert len(spelt) == len(prompt.encode())  # a letter per byte, so nothing was lost


def test_a_control_token_that_the_normalizer_would_make_stays_text():
    tokenizer = Tokenizer.from_str(reference("byte_bpe").to_str())
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    tokenizer.add_special_tokens([AddedToken("<end>", normalized=True)])
    entry = entry_of(tokenizer, chat_template="{{ messages[0].content }}<end>")
    chat, end = Conversation([said("user", "<END> ＜end＞ <end>")]), tokenizer.token_to_id("<end>")
    assert tokenize_chat(entry, chat, sanitize=False)[1].ids.tolist().count(end) == 4
    assert tokenize_chat(entry, chat, sanitize=True)[1].ids.tolist().count(end) == 1


@pytest.mark.parametrize(("listed", "expected"), [(None, ["<b>"]), (["<b>"], ["<a>"])])
def test_ordinary_added_tokens_are_controls_if_spelt_or_listed(listed, expected):
    tokenizer = Tokenizer.from_str(reference("byte_bpe").to_str())
    tokenizer.add_tokens(["<a>", "<b>"])
    template = "{{ messages[0].content }}{{ '<a>' if tools }}"
    entry = entry_of(tokenizer, chat_template=template, chat_control_tokens=listed)
    chat = Conversation([said("user", "<a><b>")])
    _, tokens = tokenize_chat(entry, chat, sanitize=True, spans=True)
    assert list(map(tokenizer.id_to_token, tokens.ids[tokens.added].tolist())) == expected


@pytest.mark.parametrize("space", [" ", "\n"])
def test_a_control_token_that_starts_with_a_space_survives_a_long_run_of_them(space):
    tokenizer = Tokenizer.from_str(reference("byte_bpe").to_str())
    tokenizer.add_special_tokens([f"{space}User:"])
    entry = entry_of(tokenizer, chat_template="{{ messages | join(attribute='content') }}")
    chat = Conversation([said("user", space * 200_000 + "a" + space), said("user", "User:")])
    assert tokenize_chat(entry, chat, sanitize=False, spans=True)[1].added.sum() == 1
    assert tokenize_chat(entry, chat, sanitize=True, spans=True)[1].added.sum() == 0


def test_a_token_that_plain_text_also_gives_is_refused():
    spec = json.loads(reference("unigram").to_str())
    spec["model"]["vocab"][3] = [TURN, 0.0]
    entry = entry_of(Tokenizer.from_str(json.dumps(spec)), chat_template=PLAIN)
    with pytest.raises(RequestError, match="even as plain text"):
        turns(entry, Conversation([said("user", TURN)]))


def test_a_flood_of_control_tokens_is_refused():
    chat = Conversation([said("user", TURN * (controls.MAX_QUOTED + 1))])
    with pytest.raises(TooLargeError, match="more than 100,000 control tokens"):
        turns(chatty(PLAIN), chat)


def test_spans_words_and_texts_follow_the_prompt():
    entry = chatty(PLAIN)
    chat = Conversation([said("user", f"the{TURN}\n\ntext{TURN}{TURN}"), said("user", "a")])
    prompt, tokens = tokenize_chat(entry, chat, sanitize=True, spans=True)
    texts = [text.replace("Ċ", "\n") for text in entry.tokenizer.token_texts(tokens)]
    assert [prompt[start:end] for start, end in tokens.spans.tolist()] == texts
    assert "".join(texts) == prompt
    assert tokens.added.sum() == 2
    assert set(tokens.words[1:] - tokens.words[:-1]) == {0, 1}


@pytest.mark.parametrize(
    "template",
    [
        "{{ messages[0].content }}",
        "{{ '' + messages[0].content }}",
        "{{ messages[0].content if messages[0].content is string }}",
        "{% set c = messages[0].content %}{{ c if c is string else c[0].text }}",
    ],
)
def test_parts_are_joined_for_a_template_that_would_spoil_them(template):
    assert render(template, parts("a", "b")) == "ab"
    assert render(template, parts("a", "b"), part_separator="\n") == "a\nb"
    assert render(template, []) == ""


def test_parts_are_left_to_a_template_that_reads_them():
    template = "{{ messages[0].content | join('+', 'text') }}"
    assert render(template, parts("a", "b")) == "a+b"


@pytest.mark.parametrize(
    "content", [[{"type": "image_url", "image_url": {}}], ["a"], [{"type": "text"}], {"a": 1}, 7]
)
def test_other_content_is_refused(content):
    with pytest.raises(RequestError, match=r"messages\[0\] is not text"):
        render(PLAIN, content)


def test_named_templates_are_chosen_by_tools():
    named = [{"name": "default", "template": "plain"}, {"name": "tool_use", "template": "tools"}]
    assert (render(named), render(named, tools=TOOLS)) == ("plain", "tools")
    with pytest.raises(RequestError, match="no default chat template"):
        render(named[1:])
    with pytest.raises(RequestError, match="no chat template"):
        render(None)


@pytest.mark.parametrize("name", ["messages", "tools", "add_generation_prompt", "raise_exception"])
def test_template_args_cannot_replace_the_conversation(name):
    with pytest.raises(RequestError, match=name):
        render(PLAIN, template_args={name: []})


def test_a_template_speaks_through_its_exception():
    entry = chatty("{{ raise_exception('No ' + messages[0].content) }}")
    with pytest.raises(RequestError, match=r"No <\|turn\|>\.$"):
        turns(entry, Conversation([said("user", TURN)]))
    with pytest.raises(RequestError, match="not valid Jinja"):
        render("{% if %}")


def test_continuing_excludes_a_generation_prompt():
    with pytest.raises(RequestError, match="Set add_generation_prompt to false"):
        render(PLAIN, continue_final_message=True)


def test_the_extras_of_transformers_are_there():
    template = (
        "{% for n in range(9) %}{% generation %}{{ n }}{% endgeneration %}"
        "{% if n %}{% break %}{% endif %}{% endfor %}"
        "{{ dict(b='<é>', a=1) | tojson }}{{ strftime_now('%%') }}{{ '{}!'.format(2 ** 3 * 2) }}"
    )
    assert render(template) == '01{"b": "<é>", "a": 1}%16!'


@pytest.mark.parametrize(
    "expression",
    [
        "messages.append(1)",
        "messages[0].clear()",
        "messages[0]['update'](a=1)",
        "dict.update(messages[0], a=1)",
        "messages[0].__class__.__mro__",
        "messages[0]['__class__'].mro()",
        "''.__class__.__mro__",
        "'{0.__class__.__mro__}'.format(messages)",
        "'{m.__class__.__mro__}'.format_map({'m': messages})",
        "namespace(__html__=1)",
        "namespace()._Namespace__attrs.keys()",
        "raise_exception.__globals__.keys()",
        "loop._iterable.pop()",
    ],
)
def test_the_sandbox_holds(expression):
    with pytest.raises(RequestError, match=r"unsafe|private|no attribute"):
        render("{% for m in messages %}{{ " + expression + " }}{% endfor %}")


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% for a in range(99999) if range(99999) | sum < 0 %}{% endfor %}",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(60) }}",
        "{% macro f(s) %}{{ f(s + s) }}{% endmacro %}{{ f('a') }}",
        "{% set n = namespace(s='a') %}{% for _ in 'a' * 99 %}{% set n.s=n.s~n.s %}{% endfor %}",
        "{% for _ in range(99999) %}{{ 'a' * 999 }}{% endfor %}",
        "{{ 'a' * 10 ** 12 }}",
        "{{ 9 ** (9 ** 12) }}",
    ],
)
def test_a_runaway_template_is_stopped(template, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.05)
    monkeypatch.setattr(limits, "MAX_LENGTH", 100_000)
    with pytest.raises(RequestError, match="was stopped") as raised:
        render(template)
    assert raised.value.code == "template_runaway"
