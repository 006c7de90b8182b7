"""Small templates, and ways to run them."""

from app.tasks.chat import Conversation, render_chat, tokenize_chat
from tests.tasks.conversations import said
from tests.tasks.models import entry_with, reference

TURN = "<|turn|>"
PLAIN = "{% for m in messages %}<|turn|>{{ m.content }}{% endfor %}"


def chatty(template, kind="byte_bpe", **config):
    return entry_with(reference(kind), chat_template=template, **config)


def render(template, content="hi", **options):
    return render_chat(chatty(template), Conversation([said("user", content)], **options))


def turns(entry, conversation, sanitize=True):
    _, tokens = tokenize_chat(entry, conversation, sanitize=sanitize)
    return tokens.ids.tolist().count(entry.tokenizer.vocabulary.id_of(TURN))
