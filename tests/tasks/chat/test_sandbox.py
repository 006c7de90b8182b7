import pytest

from app.errors import RequestError
from app.tasks.chat import limits
from tests.tasks.chat.templates import render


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
