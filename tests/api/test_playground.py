"""The playground, in Chromium."""

import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import serving
from tests.support import ROOT
from tests.tasks.models import reference

MARKUP = "<img src=x onerror=alert(1)>"
TEMPLATE = "{% for m in messages %}<|turn|>{{ m.content }}{% endfor %}"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chatty")
    reference("byte_bpe").save(str(folder / "tokenizer.json"))
    config = {"chat_template": TEMPLATE, "additional_special_tokens": [MARKUP]}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    with serving(ROOT / "tokenizers_cfg", f"chatty={folder}") as running:
        yield running


@pytest.fixture
def blank(browser):
    """A page that fails its test on a script error or a breach of the content security policy."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


@pytest.fixture
def page(blank, server):
    blank.goto(server.url)
    expect(blank.locator(".chip").first).to_be_visible()
    return blank


def enter(page, text, tokenizer="arithmetic", view="Text"):
    page.locator("#first").select_option(tokenizer)
    page.locator(".tabs").get_by_text(view).click()
    page.locator("#input").fill(text)


def expect_ids(page, ids, pane=0):
    shown = page.locator(".pane").nth(pane).locator(".result .chip small")
    expect(shown).to_have_text(list(map(str, ids)))


def test_tokens_ids_and_counts_follow_the_typing(page):
    enter(page, "12+34=4")
    page.keyboard.type("6")
    expect_ids(page, [22, 4, 65, 16, 82, 0])
    expect(page.locator(".figures dd").first).to_have_text("6")
    expect(page.locator("#backdrop span")).to_have_text(["12", "+", "34", "=", "46"])
    page.get_by_label("Add special tokens").uncheck()
    expect_ids(page, [22, 4, 65, 16, 82])


def test_each_sample_opens_with_its_own_example(page, server):
    starts = {"selfies": "[C]", "quantum": "A qubit", "patch": "[PATCH_START]", "arithmetic": "12+"}
    for name, start in starts.items():
        page.locator("#first").select_option(name)
        text = page.locator("#input").input_value()
        assert text.startswith(start)
        expect_ids(page, server.ask("/encode", tokenizer=name, text=text)["ids"][0])


def test_a_token_and_its_text_light_each_other_up(page):
    enter(page, "🦩12+34")
    expect(page.locator("#backdrop span")).to_have_text(["🦩", "12", "+", "34"])
    page.locator(".chip", has_text="34").hover()
    expect(page.locator("#backdrop .linked")).to_have_text("34")
    page.locator("#backdrop span", has_text="12").hover(force=True)
    expect(page.locator(".chip.linked bdi")).to_have_text("12")


def test_the_keyboard_walks_the_tokens(page):
    enter(page, "12+34")
    expect_ids(page, [22, 4, 65, 0])
    for key in ("Tab", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#backdrop .linked")).to_have_text("34")


def test_two_tokenizers_stand_side_by_side(page):
    enter(page, "12+34")
    page.get_by_label("Compare with").select_option("chatty")
    expect_ids(page, [22, 4, 65, 0])
    expect_ids(page, reference("byte_bpe").encode("12+34").ids, pane=1)
    left, right = (pane.bounding_box() for pane in page.locator(".pane").all())
    assert left["y"] == right["y"]


def test_the_pipeline_opens_stage_by_stage(page, server):
    enter(page, "a b", "quantum")
    page.get_by_text("Pipeline, stage by stage").first.click()
    stages = server.ask("/inspect", tokenizer="quantum", text="a b")["stages"]
    names = [*(stage["name"] for stage in stages), "model", "post_processor"]
    expect(page.locator(".stages h3")).to_have_text(names)
    expect(page.get_by_label("normalizer: Prepend")).to_have_text("▁a·b")


def test_unknown_and_dropped_text_are_marked(page):
    enter(page, "[C][Xe]", "selfies")
    expect(page.locator("#backdrop .unknown")).to_have_text("Xe")
    expect(page.locator("#backdrop .dropped")).to_have_text(["[", "][", "]"])
    expect(page.locator(".losses bdi")).to_have_text(["Xe", "[", "][", "]"])


def test_pasted_ids_are_decoded(page, server):
    enter(page, "[[22, 4,\n65]]", view="Decode")
    [text] = server.ask("/decode", tokenizer="arithmetic", ids=[22, 4, 65])["texts"]
    expect(page.locator(".decoded")).to_have_text(text)
    page.locator("#input").fill("22 4.5")
    expect(page.locator(".pane .error").first).to_contain_text("“4.5” is not a token id")


def test_a_chat_shows_its_prompt(page):
    enter(page, '[{"role": "user", "content": "a<|turn|>"}]', "chatty", "Chat")
    expect(page.locator(".prompt")).to_have_text("<|turn|>a<|turn|>")
    expect(page.locator(".chip.added")).to_have_count(1)
    page.locator("#first").select_option("arithmetic")
    expect(page.locator(".pane .error").first).to_contain_text("no chat template")


def test_markup_stays_text(page):
    enter(page, MARKUP, "chatty")
    expect(page.locator(".chip.added bdi")).to_have_text(MARKUP.replace(" ", "·"))
    expect(page.locator("img")).to_have_count(0)
    enter(page, "ONERROR", "chatty", "Vocabulary")
    expect(page.locator(".entries bdi")).to_have_text([MARKUP.replace(" ", "·")])
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_copied_curl_command_runs(page):
    text = 'it\'s $HOME `a` \\ "b"\n語'
    ids = reference("byte_bpe").encode(text).ids
    enter(page, text, "chatty")
    expect_ids(page, ids)
    page.get_by_role("button", name="Copy as curl").click()
    expect(page.locator("output").first).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    answer = subprocess.run(["sh", "-c", f"{command} --noproxy '*'"], capture_output=True)
    assert json.loads(answer.stdout)["ids"] == [ids]


def test_it_fits_a_phone_in_light_and_dark(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_label("Compare with").select_option("quantum")
    enter(page, "1" * 200)
    expect(page.locator(".figures dd").nth(1)).to_have_text("200")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    root = page.locator("html")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_css("background-color", "rgb(15, 17, 22)")
    page.get_by_label("Switch between light and dark").click()
    expect(root).to_have_css("background-color", "rgb(245, 245, 248)")


def test_it_asks_for_the_api_key(blank):
    with serving(api_key="sesame") as server:
        blank.goto(server.url)
        for key, outcome in [("wrong", "was refused"), ("sesame", "in the vocabulary")]:
            blank.get_by_label("API key").fill(key)
            blank.keyboard.press("Enter")
            expect(blank.get_by_text(outcome).first).to_be_visible()
        request = blank.locator(".request pre").first.text_content()
        assert "$TOKENSERVE_API_KEY" in request
        assert "sesame" not in request
