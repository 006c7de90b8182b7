"""A request's truncation and padding, completed from the tokenizer's own settings."""

from app.api.schemas.requests import PaddingRule, TruncationRule
from app.engine.layout import Padding
from app.engine.tokenizer import Tokenizer
from app.engine.truncation import Direction, Strategy, Truncation
from app.errors import RequestError
from app.registry import Entry

_DIRECTIONS: dict[str, Direction] = {"Left": "left", "Right": "right"}
_STRATEGIES: dict[str, Strategy] = {
    "LongestFirst": "longest_first",
    "OnlyFirst": "only_first",
    "OnlySecond": "only_second",
}


def truncation_for(entry: Entry, rule: TruncationRule) -> Truncation:
    stored, is_bare = entry.truncation, not rule.model_fields_set
    if stored and is_bare:
        strategy, direction = _STRATEGIES[stored.strategy], _DIRECTIONS[stored.direction]
        return Truncation(stored.max_length, stored.stride, strategy, direction)
    max_length = rule.max_length
    if max_length is None:
        max_length = stored.max_length if stored else entry.max_length
    if max_length is None:
        raise RequestError(
            "This tokenizer has no length limit of its own. Give truncation.max_length.",
            param="truncation",
        )
    direction = entry.config.truncation_side if is_bare else rule.direction
    return Truncation(max_length, rule.stride, rule.strategy, direction, rule.overflow)


def padding_for(entry: Entry, rule: PaddingRule) -> Padding:
    stored = entry.padding
    if stored and rule.token is None:
        padding = Padding(stored.pad_id, stored.pad_token, stored.pad_type_id)
    else:
        padding = _padding_with(
            entry.tokenizer, rule.token or entry.special_tokens.get("pad_token")
        )
    if stored and not rule.model_fields_set:
        length, multiple_of = stored.length, stored.pad_to_multiple_of
        direction = _DIRECTIONS[stored.direction]
    else:
        length, multiple_of = rule.length, rule.multiple_of
        direction = rule.direction or entry.config.padding_side
    return padding._replace(length=length, multiple_of=multiple_of, direction=direction)


def _padding_with(tokenizer: Tokenizer, token: str | None) -> Padding:
    if token is None or (token_id := tokenizer.vocabulary.id_of(token)) is None:
        cause = "has no padding token" if token is None else "does not have that token"
        raise RequestError(
            f"This tokenizer {cause}. Name one from its vocabulary in padding.token.",
            param="padding.token",
        )
    return Padding(token_id, token)
