"""Whether the service stays up and right under abuse, restarts and crashes."""

from benchmarks.options import Options, select
from benchmarks.report import print_table
from benchmarks.resilience.crowd import crowd
from benchmarks.resilience.replicas import replicas
from benchmarks.resilience.soak import soak
from benchmarks.resilience.workers import workers
from benchmarks.resilience.worst import worst

TRIALS = {trial.__name__: trial for trial in (crowd, worst, soak, replicas, workers)}


def run(options: Options) -> None:
    for name in select(TRIALS, options.workloads):
        trial = TRIALS[name]
        print_table(trial.__doc__, ["Measure", "Result"], trial(options))
