"""Unicode as the reference knows it."""

from app.engine.unicode.charset import CharSet

__all__ = ["CharSet"]
