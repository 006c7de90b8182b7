"""The two decorators that turn annotated Python into machine code.

A `kernel` is called from Python; an `inline` helper is called only from compiled code. Neither
can allocate, so neither counts references: the caller passes in every array. Neither checks
bounds, so the caller validates first.

A kernel has one signature, read from its annotations. All of them can therefore be compiled
before the service is ready, and a wrong argument is an error instead of a compilation.
"""

import hashlib
import os
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_origin, get_type_hints

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

Bools = Annotated[NDArray[np.bool_], numba.boolean[::1]]
Bytes = Annotated[NDArray[np.uint8], numba.uint8[::1]]
Shorts = Annotated[NDArray[np.uint16], numba.uint16[::1]]
Ints = Annotated[NDArray[np.int32], numba.int32[::1]]
Longs = Annotated[NDArray[np.int64], numba.int64[::1]]
Floats = Annotated[NDArray[np.float64], numba.float64[::1]]
IntRows = Annotated[NDArray[np.int32], numba.int32[:, ::1]]

Function = TypeVar("Function", bound=Callable[..., Any])

_SCALARS = {int: numba.int64, bool: numba.boolean, float: numba.float64}
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_kernels: list[Any] = []


def _cache_folder() -> Path:
    """A folder per version of the engine, since Numba misses edits to a kernel's callees."""
    digest = hashlib.sha256(f"{platform.python_version()} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"app.engine.kernels" in (code := source.read_bytes()):
            digest.update(code)
    root = os.environ.get("TOKENSERVE_KERNEL_CACHE") or platformdirs.user_cache_dir("tokenserve")
    return Path(root) / digest.hexdigest()[:16]


CACHE_FOLDER = _cache_folder()
numba.config.CACHE_DIR = str(CACHE_FOLDER)


def kernel(function: Function) -> Function:
    _kernels.append(numba.njit(cache=True, **_OPTIONS)(function))
    return cast(Function, _kernels[-1])


def inline(function: Function) -> Function:
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


def compile_kernels() -> None:
    """Compile every imported kernel, or load it from the disk cache."""
    while _kernels:
        dispatcher = _kernels.pop()
        dispatcher.compile(tuple(_field_types(dispatcher.py_func)))
        dispatcher.disable_compile()


def _field_types(annotated: Any) -> list[Any]:
    hints = get_type_hints(annotated, include_extras=True)
    return [_machine_type(hint) for name, hint in hints.items() if name != "return"]


def _machine_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if hint in _SCALARS:
        return _SCALARS[hint]
    return numba.types.BaseTuple.from_types(_field_types(hint), hint)
