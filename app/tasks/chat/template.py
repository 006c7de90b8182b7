"""One compiled chat template."""

import re
from itertools import count
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from app.errors import RequestError
from app.tasks.chat import limits
from app.tasks.chat.conversation import Message, has_parts
from app.tasks.chat.sandbox import SANDBOX

Variables = dict[str, Any]

# Templates may test a message's text, so this is spelt as in transformers, final space included.
_END_TAG = "CONTINUE_FINAL_MESSAGE_TAG "

# Both repr and JSON escape this character, so a probe survives only where it is printed as text.
_PROBE = "\x01{}\x01"
_PROBES = re.compile(_PROBE.format(r"(\d+)"))
_SURROGATES = re.compile("[\ud800-\udfff]")


class ChatTemplate:
    def __init__(self, source: str) -> None:
        try:
            tree = SANDBOX.parse(source)
            self.literals = _literals(tree)
            self.replaced = _replaced(tree)
            self._compiled = SANDBOX.template_of(tree)
        except (TemplateSyntaxError, SyntaxError, RecursionError) as error:
            raise _failure(f"is not valid Jinja: {error}") from error

    def render(self, messages: list[Message], variables: Variables) -> str:
        limits.start_clock()
        context = self._compiled.new_context(
            {**SANDBOX.globals, **variables, "messages": messages}, shared=True
        )
        try:
            return limits.concatenate(self._compiled.root_render_func(context))
        except limits.RunawayError as error:
            raise _failure(f"was stopped: {error}", code="template_runaway") from error
        except Exception as error:  # a template is a program, and can fail in any way
            raise _failure(f"refused these messages: {error}") from error

    def render_unfinished(self, messages: list[Message], variables: Variables) -> str:
        """Stop at the end of the last message, for the model to carry on from."""
        text, tagged = _tag_end(messages[-1])
        prompt = self.render([*messages[:-1], tagged], variables)
        before, tag, after = prompt.rpartition(_END_TAG.strip())
        if not tag or text.strip() not in prompt:
            raise RequestError(
                "The chat template does not print the last message as it is, "
                "so it cannot be continued.",
                param="continue_final_message",
            )
        was_trimmed = not after.startswith(" ")
        return before.rstrip() if was_trimmed else before

    def prints_parts(self, messages: list[Message], variables: Variables) -> bool:
        """Whether every text part of these messages would reach the prompt as text.

        Some templates crash on a list, some print its repr, and some read only its first part, or
        only for some roles. Trying it is the one test that covers them all.
        """
        numbers = count()
        probes = [
            message | {"content": [p | {"text": _PROBE.format(next(numbers))} for p in parts]}
            if has_parts(message) and (parts := message["content"])
            else message
            for message in messages
        ]
        try:
            printed = set(_PROBES.findall(self.render(probes, variables)))
        except RequestError:
            return False
        return printed == set(map(str, range(next(numbers))))


def _tag_end(message: Message) -> tuple[str, Message]:
    """The text to continue, and the message with a tag after that text."""
    match message.get("content"):
        case str(text):
            return text, message | {"content": text + _END_TAG}
        case [*earlier, {"text": text} as last]:
            return text, message | {"content": [*earlier, last | {"text": text + _END_TAG}]}
    raise RequestError("The last message has no text to continue.", param="continue_final_message")


def _literals(tree: nodes.Node) -> set[str]:
    """Every piece of text that the template spells out."""
    data = {node.data for node in tree.find_all(nodes.TemplateData)}
    return data | {node.value for node in tree.find_all(nodes.Const) if type(node.value) is str}


def _replaced(tree: nodes.Node) -> set[str]:
    """The strings that the template replaces in others, which can join the text around them."""
    uses: list[nodes.Filter | nodes.Call] = [
        *(use for use in tree.find_all(nodes.Filter) if use.name == "replace"),
        *(use for use in tree.find_all(nodes.Call) if getattr(use.node, "attr", "") == "replace"),
    ]
    targets = [getattr(use.args[0], "value", None) for use in uses if use.args]
    return {target for target in targets if target and isinstance(target, str)}


def _failure(reason: str, code: str = "template_error") -> RequestError:
    reason = _SURROGATES.sub("", reason).rstrip(".!")  # it may quote marked text
    return RequestError(f"The chat template {reason}.", code=code, param="messages")
