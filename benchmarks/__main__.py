from importlib import import_module

from pydantic_settings import CliApp

from benchmarks.options import Options

options = CliApp.run(Options)
import_module(f"benchmarks.{options.benchmark}").run(options)
