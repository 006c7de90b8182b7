"""A conversation as a request gives it, and its messages as a template expects them."""

from dataclasses import dataclass, field
from typing import Any

from app.errors import RequestError

Message = dict[str, Any]

# Names for one thing, in order of precedence.
_REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")

_TOOL_ROLES = ("tool", "ipython")


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    tools: list[dict[str, Any]] | None = None
    add_generation_prompt: bool = True
    continue_final_message: bool = False
    template_args: dict[str, Any] = field(default_factory=dict)
    part_separator: str = ""  # joins text parts, for a template that takes only strings


def tidy_messages(messages: list[Message]) -> list[Message]:
    """Checked copies, without null fields and with reasoning under the names templates read."""
    if not messages:
        raise RequestError("The chat is empty. Send at least one message.", param="messages")
    return [_tidy(message, index) for index, message in enumerate(messages)]


def has_parts(message: Message) -> bool:
    return isinstance(message.get("content"), list)


def with_parts_joined(message: Message, separator: str) -> Message:
    if not has_parts(message):
        return message
    return message | {"content": separator.join(part["text"] for part in message["content"])}


def _tidy(given: Message, index: int) -> Message:
    message = {key: value for key, value in given.items() if value is not None}
    if not isinstance(message.get("role"), str):
        raise RequestError(
            f'There is no role in messages[{index}]. Give it one, such as "user".', param="messages"
        )
    if not isinstance(message.get("content", ""), str):
        message["content"] = _structured_content(message, index)
    for name in _REASONING_FIELDS:
        if name in message:
            return {"thinking": message[name], **message, "reasoning_content": message[name]}
    return message


def _structured_content(message: Message, index: int) -> Any:
    content = message["content"]
    if isinstance(content, dict) and message["role"] in _TOOL_ROLES:
        return content
    if isinstance(content, list) and all(map(_is_text_part, content)):
        return content or ""
    raise RequestError(
        f"The content of messages[{index}] is not text, which is all that a tokenizer can count. "
        'Send a string, or a list of parts such as {"type": "text", "text": "..."}.',
        code="unsupported_content",
        param="messages",
    )


def _is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and type(part.get("text")) is str
