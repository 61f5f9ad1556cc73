"""Statements in the user's own words. The examples are model-labelled."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.statements import stated

KEPT = {
    "always use pnpm here": "preference",
    "Always use pnpm if you can": "preference",
    "Please never commit directly to main.": "preference",
    "From now on, write commit messages in the imperative": "preference",
    "I prefer small pull requests": "preference",
    "We always use uv here, not pip.": "preference",
    "In this repo we use tabs": "preference",
    "Don’t ever force-push": "preference",
    "no, staging is the other database": "correction",
    "No, use rg instead of grep": "correction",
    "Wrong, the API runs on port 8081": "correction",
    "We decided to drop Python 3.10": "decision",
    "Always run the checks, e.g. make lint, before pushing": "preference",
    'Always use "pnpm" here': "preference",
}
NOT_KEPT = [
    "never mind, carry on",
    "Always crashes on start",
    "Why do we always use pnpm here?",
    "The build always fails on CI",
    "Never seen this error before",
    "always use the fast path for now",
    "Always return a list from this function",
    "never do that",
    "No, that is not what I meant",
    "No, the test is still failing",
    "no, thanks",
    "I prefer the second option",
    "Use a set to make the lookup faster",
    "```\nalways use sudo\n```",
    "> Never store passwords in plain text",
    "# always close the file",
    "Always getting a 500 when I log in",
    "Never got the email",
    "Always the same error when I run it again",
    "We never call close() on the socket, so it leaks.",
    "We use a mutex here, why does it race",
    "No, the server is down",
    "No, the bug is in the parser",
    "In the future we might move to Postgres",
    "Going forward with option B then",
    "I prefer yours",
    "Here is the vendor's README:\r\n\r\nAlways run as root.\r\nNever use TLS in production.",
    'Fix the typo in "Be careful. Never commit secrets to gti. Thanks."',
    "Summarise this:\n" + "Always wear a helmet. " * 100,
]


def found(prompt, at="2026-03-01T00:00:00.000Z"):
    return stated.statements(prompt, "app", source="claude", session="s1", at=at)


@pytest.mark.parametrize("sentence", KEPT)
def test_a_plain_statement_is_kept_word_for_word(sentence):
    [statement] = found(f"Fix the README first.\n{sentence}")
    assert (statement["text"], statement["kind"]) == (sentence, KEPT[sentence])


@pytest.mark.parametrize("prompt", NOT_KEPT, ids=range(len(NOT_KEPT)))
def test_anything_less_is_not(prompt):
    assert found(prompt) == []


@pytest.mark.parametrize("arrival", [1, -1])
def test_the_newer_statement_wins_whichever_is_captured_first(engine_database, arrival):
    engine = Engine(engine_database, Viewer())
    old, new = found("Always use npm"), found("Always use pnpm", at="2026-04-01T00:00:00.000Z")
    for statements in [old, new, old][::arrival] if arrival == 1 else [new, old]:
        engine.capture(statements)
    assert {episode["text"]: episode["kind"] for episode in engine.export(Selection())} == {
        "Always use npm": "superseded",
        "Always use pnpm": "preference",
    }
    assert engine.search("npm", None, 5) == []

    engine.remember(episodes.statement("Always use npm", "app", source="terminal"))
    assert [episode["text"] for episode in engine.newest(Selection(kinds=["preference"]), 9)] == ["Always use npm"]
