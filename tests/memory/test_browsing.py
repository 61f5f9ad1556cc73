"""Looking through memories and changing them, on both databases."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.statements import rivals


@pytest.fixture
def memory(engine_database):
    memory = Engine(engine_database, Viewer("acme", "p1"))
    for day, (text, kind, project, agent) in enumerate(
        (
            ("Always deploy with 100% of the checks", "preference", "shop", "claude"),
            ("The deployment key is in the_safe", "fact", "shop", "codex"),
            ("Invoices are numbered by year", "fact", "books", "codex"),
        ),
        start=1,
    ):
        made = episodes.statement(text, project, source="test", kind=kind, origin={"agent": agent})
        memory.remember({**made, "created_at": f"2026-01-0{day}T00:00:00.000Z"})
    return memory


@pytest.mark.parametrize(
    ("wanted", "first_words"),
    [
        ({}, ["Invoices", "The", "Always"]),
        ({"projects": ["shop"], "are_rules": False}, ["The"]),
        ({"agents": ["codex"], "before": "2026-01-03"}, ["The"]),
        ({"since": "2026-01-02", "kinds": ["fact"]}, ["Invoices", "The"]),
        ({"words": "DEPL"}, ["The", "Always"]),
        ({"words": "deploy ke"}, ["The"]),
        ({"words": "invoice numbering", "agents": ["claude"]}, []),
        ({"words": "invoice numbering"}, ["Invoices"]),
        ({"words": "%"}, ["Always"]),
        ({"words": "_"}, ["The"]),
        ({"words": "'\" OR *"}, []),
    ],
)
def test_filters(memory, wanted, first_words):
    found = memory.browse(wanted, 10)
    assert [each["text"].split()[0] for each in found["results"]] == first_words
    assert found["total"] == memory.browse(wanted, 1)["total"] == len(first_words)


def test_an_edit_and_its_undoing_leave_one_earlier_text(memory):
    [before] = memory.browse({"projects": ["books"]}, 1)["results"]
    for text in ("Invoices are numbered by month", before["text"]):
        memory.revise({"id": before["id"], "text": text})
    assert [each["text"] for each in memory.browse({"replaced_by": before["id"]}, 9)["results"]] == [
        "Invoices are numbered by month"
    ]
    assert memory.starting_with(before["id"][:6], "id") == [before["id"]]
    assert memory.facets() == {
        "projects": ["books", "shop"],
        "kinds": ["fact", "preference"],
        "agents": ["claude", "codex"],
    }
    assert memory.forget(Selection(id=before["id"])) == 1
    assert list(memory.export(Selection(projects=["books"]))) == []


@pytest.mark.parametrize(
    ("one", "other", "may_conflict"),
    [
        ("Keep functions under 40 lines", "Keep functions under 80 lines", True),
        ("Always squash commits before merging", "Never squash commits", True),
        ("Install packages with pnpm", "We manage dependencies with yarn", True),
        ("Write commit messages in English", "Write commit messages in German", True),
        ("Never push to main", "Never commit to main", False),
        ("Always run the tests", "Always run the linter", False),
        ("Always run the tests before committing", "Never skip the tests", False),
        ("Use Redis for the cache", "Answer briefly", False),
    ],
)
def test_rules_that_may_conflict(one, other, may_conflict):
    rules = [episodes.statement(text, "shop", source="test") for text in (one, other)]
    assert bool(rivals.among(rules)) is may_conflict
    assert rivals.among([rules[0], {**rules[1], "project": "books"}]) == []
