from importlib import import_module

import pytest

from app.engine.kernels.compiler import compile_kernels


@pytest.fixture(scope="session", autouse=True)
def kernels():
    """With the signatures that the service uses, and once for all the servers that tests start."""
    import_module("app.main")
    compile_kernels()
