from app.spec.base import OneOf


class Pattern(OneOf):
    """Literal text, or a regular expression in Oniguruma's syntax."""

    String: str | None = None
    Regex: str | None = None
