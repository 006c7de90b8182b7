"""What stops a runaway template: a clock read in every loop and macro, and a cap on sizes."""

import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from jinja2 import TemplateError, nodes
from jinja2.visitor import NodeTransformer

MAX_SECONDS = 2.0
MAX_LENGTH = 64 * 2**20
_MAX_NUMBER_BITS = 2**16
_SIZED = (str, list, tuple)

# Two deadlines: in wall time, which is cheap to read, and in the thread's own time, which counts.
_deadline: ContextVar[tuple[float, float]] = ContextVar("deadline")


class RunawayError(TemplateError):
    pass


def start_clock() -> None:
    _deadline.set((time.monotonic() + MAX_SECONDS, time.thread_time() + MAX_SECONDS))


def in_time(value: Any) -> Any:
    """Only processor time counts, so a busy server does not fail a sound template."""
    wall, own = _deadline.get()
    if time.monotonic() > wall:
        if (left := own - time.thread_time()) <= 0:
            raise RunawayError(f"it ran for more than {MAX_SECONDS:g} seconds")
        _deadline.set((time.monotonic() + left, own))
    return value


def bounded(value: Any) -> Any:
    if isinstance(value, _SIZED):
        _check_length(len(value))
    return value


def concatenate(pieces: Iterable[str]) -> str:
    kept, length = [], 0
    for piece in pieces:
        kept.append(piece)
        if (length := length + len(piece)) > MAX_LENGTH:
            break
    _check_length(length)
    return "".join(kept)


def multiply(left: Any, right: Any) -> Any:
    sequence, times = (left, right) if isinstance(left, _SIZED) else (right, left)
    if isinstance(times, int) and isinstance(sequence, _SIZED):
        _check_length(len(sequence) * times)
    elif isinstance(times, int) and isinstance(sequence, int):
        _check_bits(left.bit_length() + right.bit_length())
    return left * right


def power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int):
        _check_bits((base.bit_length() - 1) * exponent)
    return base**exponent


def _check_length(length: int) -> None:
    if length > MAX_LENGTH:
        raise RunawayError(f"it built a value of more than {MAX_LENGTH:,} characters or items")


def _check_bits(bits: int) -> None:
    if bits > _MAX_NUMBER_BITS:
        raise RunawayError(f"it built a number of more than {_MAX_NUMBER_BITS:,} bits")


CHECKS = {check.__name__: check for check in (in_time, bounded)}


class CheckInserter(NodeTransformer):
    """Adds the CHECKS, as filters, wherever a template can repeat work or keep a growing value."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block):
            # Jinja would run a filter on a constant just once, when compiling.
            unfoldable = nodes.EnvironmentAttribute("sandboxed")
            node.body.insert(0, nodes.ExprStmt(_filtered(unfoldable, "in_time")))
        if isinstance(node, nodes.For) and node.test:
            node.test = _filtered(node.test, "in_time")
        elif isinstance(node, nodes.Assign):
            node.node = _size_checked(node.node)
        elif isinstance(node, nodes.Keyword):
            node.value = _size_checked(node.value)
        elif isinstance(node, nodes.Call):
            node.args = list(map(_size_checked, node.args))
        return node


def _size_checked(value: Any) -> Any:
    grows = isinstance(value, nodes.Add | nodes.Concat | nodes.Call | nodes.CondExpr | nodes.Filter)
    return _filtered(value, "bounded") if grows else value


def _filtered(value: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None)
