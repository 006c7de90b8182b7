from concurrent.futures import ThreadPoolExecutor

import numpy as np

from app.engine.kernels.memory import reused


def test_working_arrays_are_large_enough_and_never_shared_by_threads():
    scratch = reused(np.empty)
    assert all(len(scratch(size)) >= size for size in (0, 10, 4096, 4097, 100_000))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(scratch, 10).result() is not scratch(10)
