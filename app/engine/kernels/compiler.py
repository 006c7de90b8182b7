"""The two decorators that turn annotated Python into machine code.

A `kernel` is called from Python; an `inline` helper is called only from compiled code. Neither
can allocate, so neither counts references: the caller passes in every array. Neither checks
bounds, so the caller validates first.

A kernel has one signature, read from its annotations. All of them can therefore be compiled
before the service is ready, and none during a request.
"""

import hashlib
import inspect
import os
import platform
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_origin, get_type_hints

import numba
import numpy as np
import platformdirs
from numba.core.caching import UserProvidedCacheLocator
from numpy.typing import NDArray

Bools = Annotated[NDArray[np.bool_], numba.boolean[::1]]
Bytes = Annotated[NDArray[np.uint8], numba.uint8[::1]]
Shorts = Annotated[NDArray[np.uint16], numba.uint16[::1]]
Ints = Annotated[NDArray[np.int32], numba.int32[::1]]
UInts = Annotated[NDArray[np.uint32], numba.uint32[::1]]
Longs = Annotated[NDArray[np.int64], numba.int64[::1]]
Floats = Annotated[NDArray[np.float64], numba.float64[::1]]
IntRows = Annotated[NDArray[np.int32], numba.int32[:, ::1]]
LongRows = Annotated[NDArray[np.int64], numba.int64[:, ::1]]

Function = TypeVar("Function", bound=Callable[..., Any])

_SCALARS = {int: numba.int64, bool: numba.boolean, float: numba.float64}
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ENGINE_IMPORT = re.compile(rb"^from (app\.engine\.\S+) import", re.MULTILINE)
_kernels: list[Any] = []
_compiled: list[Any] = []  # they own the machine code


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Unlike Numba's own, it accepts a filled cache that is read-only, as the image's is."""

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}._Locator, InTreeCacheLocator"


def kernel(function: Function) -> Function:
    numba.config.CACHE_DIR = str(_cache_folder(function.__module__))
    _kernels.append(numba.njit(cache=True, **_OPTIONS)(function))
    return cast(Function, _kernels[-1])


def inline(function: Function) -> Function:
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


def needs_compiling() -> bool:
    folders = {_cache_folder(dispatcher.py_func.__module__) for dispatcher in _kernels}
    return not all(any(folder.rglob("*.nbi")) for folder in folders)


def compile_kernels() -> None:
    """Compile every imported kernel, or load it from the disk cache.

    Matching arguments to a signature costs ten times the rest of a call, so each kernel's name is
    then bound to its machine code. Under NUMBA_BOUNDSCHECK=1, types are checked as bounds are.
    """
    while _kernels:
        dispatcher = _kernels.pop()
        function = dispatcher.py_func
        entry_point = dispatcher.compile(tuple(_field_types(function)))
        dispatcher.disable_compile()
        if not numba.config.BOUNDSCHECK:
            function.__globals__[function.__name__] = entry_point
        _compiled.append(dispatcher)


def _cache_folder(module: str) -> Path:
    """Named after the source that a module can reach, since Numba misses edits to callees."""
    digest = hashlib.sha256(f"{platform.python_version()} {numba.config.BOUNDSCHECK}".encode())
    reached = [module]
    for name in reached:
        source, imports = _read_module(name)
        digest.update(source)
        reached += sorted(imports.difference(reached))
    root = os.environ.get("TOKENSERVE_KERNEL_CACHE") or platformdirs.user_cache_dir("tokenserve")
    return Path(root) / digest.hexdigest()[:16]


@cache
def _read_module(name: str) -> tuple[bytes, set[str]]:
    source = Path(inspect.getfile(sys.modules[name])).read_bytes()
    return source, {found.decode() for found in _ENGINE_IMPORT.findall(source)}


def _field_types(annotated: Any) -> list[Any]:
    hints = get_type_hints(annotated, include_extras=True)
    return [_machine_type(hint) for name, hint in hints.items() if name != "return"]


def _machine_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if hint in _SCALARS:
        return _SCALARS[hint]
    return numba.types.BaseTuple.from_types(_field_types(hint), hint)
