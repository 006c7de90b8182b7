"""Tokens that are matched before the model sees the text, and the ids that they get."""

from collections.abc import Iterable, Sequence
from itertools import count

from pydantic import ValidationInfo

from app.errors import ConfigError
from app.spec.base import ID_LIMIT, Count, Json, Spec, assumed, note
from app.spec.models import Model


class AddedToken(Spec):
    id: Count
    content: str
    single_word: bool = assumed(False)
    lstrip: bool = assumed(False)
    rstrip: bool = assumed(False)
    normalized: bool = assumed(True)
    special: bool = assumed(False)

    @classmethod
    def mend(cls, fields: Json, info: ValidationInfo) -> Json:
        if fields.get("special") is True and "normalized" not in fields:
            note(info, 'AddedToken: a special one leaves "normalized" out, which is read as false')
            fields["normalized"] = False
        return fields


def with_final_ids(
    tokens: Sequence[AddedToken], model: Model, earlier: Sequence[AddedToken] = ()
) -> list[AddedToken]:
    """Number the tokens as the reference does, which ignores the ids that they declare.

    A token keeps an `earlier` id or its id in the vocabulary, or else takes the next one. With no
    vocabulary, the declared ids are all there is to go by.
    """
    trained = bool(model.vocab)
    by_id = {token.id: token for token in earlier}
    ids = model.ids_of({token.content for token in tokens})
    ids |= {token.content: token.id for token in earlier}
    fresh = count(max(len(model.vocab), max(by_id, default=-1) + 1))
    for token in tokens:
        if not token.content:
            continue
        if not trained:
            ids[token.content] = token.id
        elif token.content not in ids:
            ids[token.content] = next(fresh)
        id = ids[token.content]
        if id >= ID_LIMIT:
            raise ConfigError(f"the id of the added token {token.content!r} is over {ID_LIMIT - 1}")
        held = by_id.get(id, token)
        if not trained and held.content != token.content:
            raise ConfigError(
                f"the id {id} is given to both {held.content!r} and {token.content!r}"
            )
        # A repeated token has its last flags, except that a special one stays special.
        special = token.special or (held.special and held.content == token.content)
        is_final = (token.id, token.special) == (id, special)
        by_id[id] = token if is_final else token.model_copy(update={"id": id, "special": special})
    return list(by_id.values()) if trained else _in_id_order(by_id, ids)


def _in_id_order(by_id: dict[int, AddedToken], ids: dict[str, int]) -> list[AddedToken]:
    for id, token in by_id.items():
        if ids[token.content] != id:
            raise ConfigError(f"{token.content!r} is given two ids, {id} and {ids[token.content]}")
    return [by_id[id] for id in sorted(by_id)]


def renumbering_notes(declared: Iterable[AddedToken], final: Iterable[AddedToken]) -> list[str]:
    ids = {token.content: token.id for token in final}
    moved = [token for token in declared if ids.get(token.content, token.id) != token.id]
    if not moved:
        return []
    first = moved[0]
    return [
        f"as in the reference, {len(moved)} of the added tokens follow the vocabulary and not "
        f"their declared ids: {first.content!r} is {ids[first.content]}, not {first.id}"
    ]
