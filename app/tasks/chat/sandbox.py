"""Jinja's immutable sandbox, with the extras that chat templates are written for."""

import json
from datetime import datetime
from types import BuiltinMethodType
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from app.tasks.chat import limits

_DICT_ATTRIBUTES = frozenset(dir(dict))


class Sandbox(ImmutableSandboxedEnvironment):
    """Jinja judges each attribute anew at every access, which is most of a render's time.

    For a few exact types its verdict depends on the name alone, so we ask once and remember.
    Everything else takes Jinja's own path.
    """

    intercepted_binops = frozenset({"*", "**"})
    concat = staticmethod(limits.concatenate)

    def __init__(self) -> None:
        super().__init__(
            trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, loopcontrols]
        )
        self.binop_table |= {"*": limits.multiply, "**": limits.power}
        self.filters |= {"tojson": _to_json, **limits.CHECKS}
        self.globals |= {
            "raise_exception": _raise_exception,
            "strftime_now": _strftime_now,
            "namespace": _Namespace,
            "dict": _DictMaker(),
        }
        samples: list[Any] = ["", [], {}, LoopContext([], self.undefined)]
        self._safe_names = {type(sample): self._safe_names_of(sample) for sample in samples}

    def template_of(self, tree: nodes.Template) -> Template:
        return self.from_string(limits.CheckInserter().visit(tree).set_environment(self))

    def getattr(self, obj: Any, attribute: str) -> Any:
        kind = type(obj)
        if kind is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else self.undefined(None, obj, attribute)
        if kind is _Namespace:
            if attribute in (values := _values_of(obj)):
                return values[attribute]
        elif attribute in self._safe_names.get(kind, ()):
            return getattr(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is dict and type(argument) is str and argument not in _DICT_ATTRIBUTES:
            return obj[argument] if argument in obj else self.undefined(None, obj, argument)
        return super().getitem(obj, argument)

    def call(self, context: Context, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        kind = type(callee)
        if kind is not BuiltinMethodType and kind is not Macro:
            return super().call(context, callee, *args, **kwargs)
        # Neither can be flagged unsafe, and neither wants the variables that Jinja passes along.
        kwargs.pop("_loop_vars", None)
        kwargs.pop("_block_vars", None)
        return callee(*args, **kwargs)

    def _safe_names_of(self, sample: Any) -> frozenset[str]:
        names = {name for name in dir(sample) if self.is_safe_attribute(sample, name, None)}
        return frozenset(names - {"format", "format_map"})  # these need Jinja's wrapper


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.Scope(body, lineno=line)


class _Namespace(Namespace):
    """Refuses private names, since Python would honour one such as `__html__`."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __setitem__(self, name: str, value: Any) -> None:
        if str(name).startswith("_"):
            raise SecurityError(f"a namespace cannot hold the private name {name!r}")
        _values_of(self)[name] = value


def _values_of(namespace: Namespace) -> dict[str, Any]:
    values: dict[str, Any] = object.__getattribute__(namespace, "_Namespace__attrs")
    return values


class _DictMaker:
    """Stands in for `dict`, whose unbound methods would let a template change its inputs."""

    fromkeys = staticmethod(dict.fromkeys)

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[Any, Any]:
        return dict(*args, **kwargs)


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Unlike Jinja's own filter, it keeps the keys' order and leaves HTML alone."""
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _strftime_now(layout: str) -> str:
    return datetime.now().strftime(layout)


SANDBOX = Sandbox()
