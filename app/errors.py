"""Every error that tokenserve raises on purpose.

TokenserveError
├── ConfigError             a tokenizer's files cannot be loaded
└── RequestError            a request cannot be served; the caller can fix it
    ├── MalformedBodyError
    ├── UnauthorizedError
    ├── UnknownTokenizerError
    ├── StalledUploadError
    ├── TooLargeError
    │   └── AnswerTooLargeError
    └── OverloadedError
"""


class TokenserveError(Exception):
    """The message names the cause and, where there is one, the fix."""


class ConfigError(TokenserveError):
    pass


class RequestError(TokenserveError):
    """`code` is for programs to branch on; `param` is the request field at fault."""

    code = "invalid_request"

    def __init__(self, message: str, *, code: str | None = None, param: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.param = param


class MalformedBodyError(RequestError):
    code = "invalid_json"


class UnauthorizedError(RequestError):
    code = "unauthorized"


class UnknownTokenizerError(RequestError):
    code = "unknown_tokenizer"


class StalledUploadError(RequestError):
    code = "upload_stalled"


class TooLargeError(RequestError):
    code = "too_large"


class AnswerTooLargeError(TooLargeError):
    pass


class OverloadedError(RequestError):
    code = "overloaded"
