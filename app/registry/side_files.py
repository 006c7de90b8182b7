"""The tokens, roles and templates that a folder's other files add, merged as in transformers 5."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from app.registry.files import (
    ADDED_TOKENS,
    CHAT_TEMPLATE,
    CONFIG,
    NAMED_TEMPLATES,
    SPECIAL_TOKENS,
    Files,
)
from app.spec.added_tokens import renumbering_notes
from app.spec.config import ROLES, Token, TokenIds, TokenizerConfig
from app.spec.tokenizer import TokenizerSpec


@dataclass
class SideTokens:
    declared: dict[int, Token]  # by the id that the file gives
    roles: dict[str, Token | None]  # None: the file says that there is no such token
    unnamed: list[Token]  # special, but without a role
    legacy: bool  # they come from the files that `added_tokens_decoder` replaced

    def texts(self) -> dict[str, str]:
        """Each role's token, the standard roles first."""
        roles = dict.fromkeys(ROLES) | self.roles
        return {role: token.content for role, token in roles.items() if token and token.content}

    def assume_roles(self, defaults: dict[str, str]) -> None:
        for role, text in defaults.items():
            self.roles.setdefault(role, Token.model_validate(text))


def read_side_tokens(files: Files, config: TokenizerConfig) -> SideTokens:
    roles = config.roles()
    unnamed = config.extra_special_tokens
    if not unnamed and config.additional_special_tokens is not None:
        unnamed = config.additional_special_tokens
    if config.added_tokens_decoder is not None:
        return SideTokens(config.added_tokens_decoder, roles, unnamed or [], legacy=False)

    special_map = files.parse(SPECIAL_TOKENS, TokenizerConfig)
    roles |= {role: token and token.as_special() for role, token in special_map.roles().items()}
    if special_map.extra_special_tokens:
        unnamed = [*(unnamed or []), *map(Token.as_special, special_map.extra_special_tokens)]
    mentioned = [*map(roles.get, ROLES), *(unnamed or [])]
    special = {token.content for token in mentioned if token and token.special}
    declared = {
        id: Token(content=text, special=text in special, normalized=text not in special)
        for text, id in files.parse(ADDED_TOKENS, TokenIds).root.items()
    }
    if unnamed is None:
        unnamed = special_map.additional_special_tokens
    return SideTokens(declared, roles, unnamed or [], legacy=True)


def with_side_tokens(spec: TokenizerSpec, side: SideTokens, notes: list[str]) -> TokenizerSpec:
    """Declared tokens join in the order of their ids, then the special ones that are missing."""
    declared = dict(side.declared)
    if side.legacy:
        declared |= {token.id: Token(**token.fields()) for token in spec.added_tokens}
    named = set(side.texts().values())
    tokens = [
        (token.as_special() if token.content in named else token).with_id(id)
        for id, token in sorted(declared.items())
    ]

    known = {token.content for token in spec.added_tokens + tokens}
    roles = [role.as_special() for role in map(side.roles.get, side.texts()) if role]
    missing = [token for token in dict.fromkeys(roles + side.unnamed) if token.content not in known]
    if missing and not spec.model.vocab:
        texts = ", ".join(dict.fromkeys(token.content for token in missing))
        notes.append(f"{CONFIG} gives no id for {texts}, and there is no vocabulary to follow")
        missing = []
    merged = spec.with_added_tokens(tokens + [token.with_id(0) for token in missing])
    notes += renumbering_notes(tokens, merged.added_tokens)
    return merged


def read_chat_templates(files: Files, config: TokenizerConfig) -> dict[str, str]:
    """Template files replace the config's templates altogether."""
    parts = {"default": CHAT_TEMPLATE} if CHAT_TEMPLATE in files else {}
    for part in map(PurePosixPath, files.paths):
        if part.match(f"{NAMED_TEMPLATES}/*.jinja"):
            parts[part.stem] = str(part)
    return {name: files.text(part) for name, part in parts.items()} or config.chat_template
