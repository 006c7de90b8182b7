import httpx
import orjson
from prometheus_client.parser import text_string_to_metric_families

from tests.servers import SUM, eventually, serving


def metric(server, name, **labels):
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == f"tokenserve_{name}" and labels.items() <= sample.labels.items()
    )


def test_metrics_are_summed_over_workers():
    with serving("--workers", 2) as server:
        for _ in range(20):
            httpx.post(f"{server.url}/encode", json=SUM, trust_env=False).raise_for_status()
        server.post("/encode", tokenizer="nobody", text="1")
        server.client.get("/tokenizers/nobody")
        eventually(lambda: metric(server, "requests_total", route="/encode") == 21)
        assert metric(server, "tokens_total", tokenizer="arithmetic") == 20 * 6
        eventually(lambda: metric(server, "refusals_total", code="unknown_tokenizer") == 2)
        assert metric(server, "request_duration_seconds_count", route="/encode") == 21


def test_no_text_of_a_user_reaches_the_log_or_a_label(samples):
    samples.post("/encode", tokenizer="secret", text="secret")
    samples.client.get("/secret")
    samples.client.get("/tokenizers/secret/vocab?query=secret")
    odd = samples.client.post("/encode", json=SUM, headers={"x-request-id": "a secret"})
    samples.client.post("/encode", json=SUM, headers={"x-request-id": "trace-1"})
    eventually(lambda: "trace-1" in samples.log.read_text())

    lines = {line.get("request_id"): line for line in map(orjson.loads, samples.log.open())}
    assert (lines["trace-1"]["route"], lines["trace-1"]["tokens"]) == ("/encode", 6)
    assert odd.headers["x-request-id"] in lines
    assert "secret" not in samples.log.read_text() + samples.client.get("/metrics").text
