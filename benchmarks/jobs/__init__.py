"""Everything outside the grid: each column, job, dialect and sample, and latency under load."""

from benchmarks.jobs import costs, latency, samples
from benchmarks.options import Options, select
from benchmarks.servers import leave_server_core

PARTS = {"costs": costs.run, "samples": samples.run, "latency": latency.run}


def run(options: Options) -> None:
    leave_server_core()
    for name in select(PARTS, options.workloads):
        PARTS[name](options)
