"""The OpenAPI document tells the truth."""

import subprocess
import sys


def test_every_example_runs(samples):
    paths = samples.client.get("/openapi.json").json()["paths"]
    operations = {path: methods["post"] for path, methods in paths.items() if "post" in methods}
    assert {"/encode", "/decode"} <= operations.keys()
    for path, operation in operations.items():
        [example] = operation["requestBody"]["content"]["application/json"]["schema"]["examples"]
        assert samples.ask(path.format(name="arithmetic"), **example)


def test_schemathesis_finds_nothing(samples, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    options = ["--checks", f"{checks},response_schema_conformance", "--max-examples=25", "--seed=1"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{samples.url}/openapi.json"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
