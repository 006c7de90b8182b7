"""An answer on its way out, and the one place where errors become statuses."""

from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus

import orjson

from app import errors
from app.api.dialects import dialect_of

Headers = Sequence[tuple[bytes, bytes]]

STATUSES: dict[type[errors.RequestError], int] = {
    errors.MalformedBodyError: HTTPStatus.BAD_REQUEST,
    errors.UnauthorizedError: HTTPStatus.UNAUTHORIZED,
    errors.UnknownTokenizerError: HTTPStatus.NOT_FOUND,
    errors.StalledUploadError: HTTPStatus.REQUEST_TIMEOUT,
    errors.TooLargeError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.RequestError: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.OverloadedError: HTTPStatus.SERVICE_UNAVAILABLE,
}
_HEADERS: dict[int, Headers] = {
    HTTPStatus.UNAUTHORIZED: [(b"www-authenticate", b"Bearer")],
    HTTPStatus.REQUEST_TIMEOUT: [(b"connection", b"close")],
    HTTPStatus.SERVICE_UNAVAILABLE: [(b"retry-after", b"1")],
}


@dataclass(slots=True)
class Reply:
    status: int
    parts: Sequence[bytes]  # of a JSON body
    headers: Headers = ()
    code: str = ""  # the error's


def refusal(path: str, error: errors.RequestError, status: int | None = None) -> Reply:
    """The error in the words of the dialect that `path` belongs to."""
    status = status or next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)
    status, body = dialect_of(path).refuse(int(status), error)
    return Reply(status, [orjson.dumps(body)], _HEADERS.get(status, ()), error.code)
