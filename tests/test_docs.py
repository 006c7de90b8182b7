"""The docs' examples give the answers that they show."""

import re
import shlex
import subprocess

import orjson
import pytest

from app.settings import Settings
from tests.servers import serving
from tests.support import ROOT, hub_folder

PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EXAMPLE = re.compile(r"```sh\n(curl .*?)\n```\n\n```json\n(.*?)\n```", re.DOTALL)
EXAMPLES = [example for text in PAGES.values() for example in EXAMPLE.findall(text)]


@pytest.fixture(scope="module")
def documented():
    """The server that the API page starts."""
    [sources] = re.findall(r"^tokenserve serve (.*)", PAGES[ROOT / "docs/api.md"], re.MULTILINE)
    for repository in re.findall(r"hf:(\S+)", sources):
        hub_folder(repository)
    with serving(*sources.split()) as server:
        yield server


@pytest.mark.parametrize(("command", "answer"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example(documented, command, answer):
    arguments = shlex.split(command.replace("localhost:8000", documented.url))
    printed = subprocess.run([*arguments, "--noproxy", "*"], capture_output=True, check=True).stdout
    assert orjson.loads(printed) == orjson.loads(answer)


def test_no_example_is_left_out():
    assert sum(text.count("\ncurl ") for text in PAGES.values()) == len(EXAMPLES)


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if heading:
                titles = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in map(str.lower, anchors), (page.name, heading)


def test_every_setting_is_documented():
    page = PAGES[ROOT / "docs/deployment.md"]
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []
