"""Measurements of tokenserve, alone and beside its peers: `python -m benchmarks --help`."""
