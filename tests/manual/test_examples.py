"""The README's first screen and the guide do what they show."""

import re
from pathlib import Path

import pytest

from tests.manual.reader import Reader
from tests.server.identity.parties import PASSWORD
from tests.server.test_serve import serving

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_guide(user, tmp_path):
    with serving(user) as (_, server):
        reader = Reader(tmp_path, server)
        admin = {"MEMSTORE_PUBLIC_URL": str(server.base_url), "MEMSTORE_DATABASE": str(user.data / "server.db")}
        for command in ("org create acme --admin ann@example.com", "invite --email bob@example.com"):
            browser = reader.browser()
            browser.open(re.search(r"http\S+/invitations/\S+", user.run(*command.split(), env=admin).stdout)[0])
            browser.submit(password=PASSWORD)

        guide = page("docs/using/guide.md")
        assert reader.follow(guide) == len(re.findall(r"^\w*\$ ", guide, re.MULTILINE)) > 10


@pytest.mark.slow
def test_the_readme(tmp_path):
    assert Reader(tmp_path).follow(page("README.md")) >= 2


@pytest.mark.parametrize(
    "example",
    [
        "$ memstore remeber Deploys go through staging\n…",
        '$ memstore remember "Deploys go through staging"\nRemembered as a rule for github.com/acme/shop.\n…',
        '$ memstore remember "Deploys go through staging"\nRemembered as a note for github.com/acme/shop.',
    ],
    ids=["a wrong command", "wrong output", "a missing line"],
)
def test_a_wrong_example_fails(tmp_path, example):
    with pytest.raises(AssertionError, match=r"No such command|The page shows"):
        Reader(tmp_path).follow(f"```console\n{example}\n```")
