"""From a conversation to the prompt, and the tokens, that a model would be given."""

from app.tasks.chat.conversation import Conversation
from app.tasks.chat.prompt import render_chat, tokenize_chat

__all__ = ["Conversation", "render_chat", "tokenize_chat"]
