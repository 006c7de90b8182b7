from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from app.engine.kernels.memory import reused


def test_working_arrays_are_large_enough_and_never_shared_by_threads():
    scratch = reused(np.empty)
    assert all(len(scratch(size)) >= size for size in (0, 10, 4096, 4097, 100_000))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(scratch, 10).result() is not scratch(10)


@pytest.mark.skipif(numba.config.BOUNDSCHECK, reason="bounds are checked on arrays that just fit")
def test_only_small_working_arrays_are_kept():
    scratch = reused(np.empty)
    assert scratch(10) is scratch(4096)
    assert scratch(4097) is not scratch(4097)
