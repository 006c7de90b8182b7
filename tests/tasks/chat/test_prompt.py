import pytest

from app.errors import RequestError
from app.tasks.chat import Conversation
from tests.tasks.chat.templates import PLAIN, TURN, chatty, render, turns
from tests.tasks.conversations import TOOLS, parts, said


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
