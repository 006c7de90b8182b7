"""Serving one operation, from its body to its reply, whatever carries them."""

import hmac
import logging
import traceback
from http import HTTPStatus

from starlette.routing import compile_path

from app.api.columns import dumps
from app.api.dialects import DIALECTS
from app.api.lanes import SMALL_BODY_BYTES, Lane, MayBeSlowError
from app.api.operations import Call, Operation, Printed
from app.api.replies import Reply, refusal
from app.api.survey import SURVEYED_BYTES, longest_collection
from app.api.telemetry import Telemetry
from app.errors import AnswerTooLargeError, OverloadedError, RequestError
from app.registry import Registry
from app.settings import Settings

_log = logging.getLogger(__name__)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = Registry(
            settings.sources, default=settings.default, max_file_bytes=settings.max_file_bytes
        )
        self.telemetry = Telemetry(access_log=settings.access_log)
        self.small_body_bytes = min(SMALL_BODY_BYTES, settings.max_body_bytes)
        self._key = settings.api_key and settings.api_key.get_secret_value().encode()
        operations = [operation for dialect in DIALECTS for operation in dialect.operations]
        self._fixed = {op.path: op for op in operations if "{" not in op.path}
        self._named = [(compile_path(op.path)[0], op) for op in operations if "{" in op.path]

    def route(self, path: str) -> tuple[Operation, Call] | None:
        if operation := self._fixed.get(path):
            return operation, Call(self.registry, self.settings)
        for pattern, operation in self._named:
            if match := pattern.match(path):
                return operation, Call(self.registry, self.settings, match[1])
        return None

    def is_authorized(self, headers: dict[bytes, bytes]) -> bool:
        if not self._key:
            return True
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._key)

    def answer(self, operation: Operation, call: Call, body: bytes, *, lane: Lane) -> Reply | Lane:
        """The reply, or the lane that this request turns out to need."""
        call.lane = lane
        try:
            if len(body) > SURVEYED_BYTES:
                call.admit(longest_collection(body))
            answer = operation.serve(call, operation.request.read(body))
            return Reply(200, answer if isinstance(answer, Printed) else [dumps(answer)])
        except MayBeSlowError:
            return Lane.SIDE
        except AnswerTooLargeError as error:
            has_outgrown = call.max_values < self.settings.max_response_values
            return Lane.LARGE if has_outgrown else refusal(operation.path, error)
        except RequestError as error:
            return refusal(operation.path, error)
        except MemoryError:
            return refusal(operation.path, OverloadedError("The server is out of memory. Retry."))
        except Exception as error:
            # Only the frames, since an exception's message may quote the request.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("%s raised %s\n%s", operation.path, type(error).__name__, frames)
            fault = RequestError("tokenserve has a bug. Its log has the place.", code="internal")
            return refusal(operation.path, fault, HTTPStatus.INTERNAL_SERVER_ERROR)
