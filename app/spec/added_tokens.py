from collections.abc import Iterable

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
            note(
                info, 'AddedToken: "normalized" is left out of a special one, and is read as false'
            )
            fields["normalized"] = False
        return fields


def with_final_ids(tokens: Iterable[AddedToken], model: Model) -> list[AddedToken]:
    """Number the tokens as the reference does, which ignores the ids that they declare.

    A token takes its id in the vocabulary, or else the next from the vocabulary's size. With no
    vocabulary, the declared ids are all there is to go by. A repeated token has its last flags.
    """
    vocab, next_id = model.token_ids(), len(model.vocab)
    final: dict[str, AddedToken] = {}
    for token in tokens:
        if not token.content:
            continue
        if token.content in final:
            id = final[token.content].id
        elif not vocab:
            id = token.id
        elif token.content in vocab:
            id = vocab[token.content]
        else:
            id, next_id = next_id, next_id + 1
        if id >= ID_LIMIT:
            raise ConfigError(f"added_tokens: the id of {token.content!r} is over {ID_LIMIT - 1}")
        final[token.content] = token if id == token.id else token.model_copy(update={"id": id})
    return list(final.values())
