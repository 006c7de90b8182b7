from tokenizers import Tokenizer

from tests.servers import serving


def test_the_listing(samples):
    listed = {
        entry["name"]: entry for entry in samples.client.get("/tokenizers").json()["tokenizers"]
    }
    assert {name: entry["status"] for name, entry in listed.items()} == dict.fromkeys(
        ["arithmetic", "patch", "quantum", "selfies"], "ready"
    )
    assert (listed["selfies"]["model"], listed["patch"]["vocab_size"]) == ("WordLevel", 24 + 256)
    assert listed["quantum"]["notes"]


def test_the_details(models):
    details = models.client.get("/tokenizers/bert").json()
    assert (details["max_length"], details["special_tokens"]["pad_token"]) == (512, "[PAD]")
    assert details["pipeline"]["normalizer"]["type"] == "BertNormalizer"
    assert "[MASK]" in [token["content"] for token in details["added_tokens"]]


def test_searching_the_vocabulary(samples):
    page = samples.client.get("/tokenizers/patch/vocab?query=patch_&offset=1&limit=1").json()
    assert page["tokens"] == [{"id": 22, "token": "[PATCH_END]"}]


def test_the_reference_agrees_with_the_exported_spec(samples):
    for name in ["arithmetic", "patch", "quantum", "selfies"]:
        reference = Tokenizer.from_str(
            samples.client.get(f"/tokenizers/{name}/tokenizer.json").text
        )
        text = "12+3 [C][VAR] é<|quantum|>"
        assert samples.ask("/encode", tokenizer=name, text=text)["ids"] == [
            reference.encode(text).ids
        ]


def test_a_broken_tokenizer_is_listed_and_the_others_are_served(tmp_path):
    (tmp_path / "broken.json").write_text('{"model": ')
    with serving(tmp_path, "tokenizers_cfg/arithmetic", "--default", "arithmetic") as server:
        details = server.client.get("/tokenizers/broken").json()
        assert details["status"] == "failed"
        assert "broken.json" in details["error"]
        assert server.post("/encode", tokenizer="broken", text="1").status_code == 422
        assert server.ask("/encode", text="12")["ids"] == [[22, 0]]
