"""Rendering a conversation with its tokenizer's template, and tokenizing the result."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from app.engine.tokens import Tokens
from app.errors import RequestError
from app.registry import Entry
from app.spec.added_tokens import AddedToken
from app.tasks.chat.controls import ControlTokens, Stretch, marks_for
from app.tasks.chat.conversation import (
    Conversation,
    Message,
    has_parts,
    tidy_messages,
    with_parts_joined,
)
from app.tasks.chat.sandbox import SANDBOX
from app.tasks.chat.stretches import quote_disguised, tokenize_stretches
from app.tasks.chat.template import ChatTemplate, Variables

_RESERVED = {"messages", "tools", "add_generation_prompt", "continue_final_message"}


class _Format(NamedTuple):
    template: ChatTemplate
    controls: ControlTokens
    disguisable: dict[int, str]  # the control tokens that a normalizer can make from other text


_formats: WeakKeyDictionary[Entry, dict[str, _Format]] = WeakKeyDictionary()


def render_chat(entry: Entry, conversation: Conversation) -> str:
    template = _format_for(entry, conversation).template
    return _render(entry, template, conversation, *_inputs(entry, template, conversation))


def tokenize_chat(
    entry: Entry, conversation: Conversation, *, sanitize: bool, spans: bool = False
) -> tuple[str, Tokens]:
    """The prompt, and one row of tokens. With `sanitize`, only the template writes controls."""
    stretches = chat_stretches(entry, conversation, sanitize=sanitize)
    prompt = "".join(stretch.text for stretch in stretches)
    return prompt, tokenize_stretches(entry.tokenizer, stretches, spans=spans)


def chat_stretches(entry: Entry, conversation: Conversation, *, sanitize: bool) -> list[Stretch]:
    """The prompt, cut around each control token that must stay text."""
    if not sanitize:
        return [Stretch(render_chat(entry, conversation))]
    template, controls, disguisable = _format_for(entry, conversation)
    inputs = _inputs(entry, template, conversation)
    if controls.occur_in(inputs):
        marks = marks_for(inputs)
        prompt = _render(entry, template, conversation, *controls.mark(list(inputs), marks))
        stretches = controls.split(prompt, marks)
    else:
        stretches = [Stretch(_render(entry, template, conversation, *inputs))]
    return quote_disguised(entry.tokenizer, stretches, disguisable) if disguisable else stretches


def _inputs(
    entry: Entry, template: ChatTemplate, conversation: Conversation
) -> tuple[list[Message], Variables]:
    """All that the request gives to the template."""
    arguments = conversation.template_args
    if reserved := arguments.keys() & (_RESERVED | SANDBOX.globals.keys()):
        raise RequestError(
            f"The name {min(reserved)!r} is reserved. Remove it from the template's arguments.",
            param="template_args",
        )
    variables = {
        "tools": conversation.tools,
        "documents": None,
        "add_generation_prompt": conversation.add_generation_prompt,
        **arguments,
    }
    messages = tidy_messages(conversation.messages)
    if any(map(has_parts, messages)) and not template.prints_parts(
        messages, entry.special_tokens | variables
    ):
        messages = [with_parts_joined(message, conversation.part_separator) for message in messages]
    return messages, variables


def _render(
    entry: Entry,
    template: ChatTemplate,
    conversation: Conversation,
    messages: list[Message],
    variables: Variables,
) -> str:
    variables = entry.special_tokens | variables
    if not conversation.continue_final_message:
        return template.render(messages, variables)
    if conversation.add_generation_prompt:
        raise RequestError(
            "A prompt cannot both continue the last message and start a new one. "
            "Set add_generation_prompt to false.",
            param="continue_final_message",
        )
    return template.render_unfinished(messages, variables)


def _format_for(entry: Entry, conversation: Conversation) -> _Format:
    has_tools = conversation.tools is not None
    name = "tool_use" if has_tools and "tool_use" in entry.chat_templates else "default"
    formats = _formats.setdefault(entry, {})
    if name not in formats:
        formats[name] = _compile(entry, name)
    return formats[name]


def _compile(entry: Entry, name: str) -> _Format:
    if name not in entry.chat_templates:
        missing = "default chat template" if entry.chat_templates else "chat template"
        raise RequestError(
            f"The tokenizer {entry.name!r} has no {missing}. "
            "Send text instead, or add a chat_template.jinja to its folder.",
            code="no_chat_template",
            param="messages",
        )
    template = ChatTemplate(entry.chat_templates[name])
    tokens = _control_tokens(entry, template)
    controls = ControlTokens([token.content for token in tokens], template.replaced)
    normalizes = any(stage.startswith("normalizer") for stage, _ in entry.tokenizer.trace(""))
    disguisable = {token.id: token.content for token in tokens if token.normalized and normalizes}
    return _Format(template, controls, disguisable)


def _control_tokens(entry: Entry, template: ChatTemplate) -> list[AddedToken]:
    """Those that are special or have a role, and those listed or else spelt by the template."""
    added = [token for token in entry.tokenizer.vocabulary.added if token.content]
    listed = entry.config.chat_control_tokens
    if listed is None:
        spelt = "\0".join(template.literals)
        texts = (token.content for token in added)
        listed = [text for text in texts if text in spelt and not text.isspace()]
    named = {*listed, *entry.special_tokens.values()}
    return [token for token in added if token.special or token.content in named]
