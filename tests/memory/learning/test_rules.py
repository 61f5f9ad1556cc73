"""A rule is replaced only when that is certain, and none drops out unseen. The examples are model-labelled."""

import time

import pytest

from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Selection, Viewer
from setup_cli.memory.reading import Reader
from setup_cli.memory.statements import contradictions, stated
from tests.agent import Agent, stored
from tests.backends.team.calls import ask
from tests.quick_agent import agent_of, workers_started  # noqa: F401

CERTAIN = [
    ("Always use yarn here", "always use pnpm here"),
    ("Never use pnpm", "Always use pnpm."),
    ("Don't squash commits anymore", "Please always squash commits"),
    ("From now on use ruff instead of black", "Always use black"),
    ("Always use Node 22, not 20", "Always use Node 20"),
    ("Always use Node 22, not Node 20", "We use Node 20"),
    ("Always indent with 2 spaces", "Always indent with 4 spaces"),
    ("I prefer single quotes", "Always use double quotes"),
    ("No, staging is db2, not db1", "no, staging is db1"),
    ("Never run `make clean`", "Always run make clean"),
]
UNCERTAIN = [
    ("Never use all in Python", "Always use Python"),
    ("Never rebase onto main", "Always rebase from main"),
    ("Never merge main into release", "Always merge release into main"),
    ("Never push without tests", "Always push with tests"),
    ("Never use != in PHP", "Always use !== in PHP"),
    ("Never use rm -r", "Always use rm -i"),
    ("Never pass -V", "Always pass -v"),
    ("Never use C", "Always use C++"),
    ("Never run git add .", "Always run git add"),
    ("Never commit before the review", "Always commit after the review"),
    ("Always support Node 22", "Always support Node 20"),
    ("Always use port 8080", "Always use port 9090"),
    ("Always publish to npm", "Always publish to yarn"),
    ("Always use ruff", "Always use pnpm"),
    ("Never use npm", "Always use pnpm"),
    ("Never use npm", "Never use yarn"),
    ("Never use npm instead of pnpm", "Always use npm"),
    ("Always use npm for the docs site", "Always use pnpm"),
    ("Always use tabs in Makefiles", "Always use spaces in Python"),
    ("No, the API runs on port 80", "No, the API runs on port 443"),
    ("Always run lint before a commit", "Always run tests before a commit"),
    ("Always use tabs in Makefiles, not spaces", "Always use spaces"),
    ("Always use SQLite locally, not Postgres", "Always use Postgres"),
    ("Always", "Never"),
]


@pytest.mark.parametrize(("one", "other"), CERTAIN + UNCERTAIN)
def test_what_is_a_certain_contradiction(one, other):
    assert contradictions.are_certain(one, other) is contradictions.are_certain(other, one) is ((one, other) in CERTAIN)


@pytest.fixture
def engine(engine_database):
    return Engine(engine_database, Viewer())


def keep(engine, text, **fields):
    return engine.remember(episodes.statement(text, "app", source="terminal") | fields)["statement"]["id"]


def standing(engine):
    return [each["text"] for each in engine.newest(Selection(kinds=["preference", "correction", "fact"]), 9)]


def test_forgetting_gives_back_one_rule_at_a_time(engine):
    _, second, third = (keep(engine, f"Always use {tool}") for tool in ("npm", "yarn", "bun"))
    fourth = keep(engine, "Always use pnpm")
    engine.forget(Selection(id=second))
    assert standing(engine) == ["Always use pnpm"]
    engine.forget(Selection(id=fourth))
    assert standing(engine) == ["Always use bun"]
    assert [each["text"] for each in engine.preview(Selection(id=third), 5)["restored"]] == ["Always use npm"]
    engine.forget(Selection(id=third))
    assert [each["text"] for each in engine.search("npm", ["app"], 5)] == standing(engine) == ["Always use npm"]


def test_a_named_statement_is_replaced_and_comes_back_as_what_it_was(engine):
    older = keep(engine, "The office is in Leeds", kind="fact")
    newer = keep(engine, "We have moved to York", kind="fact", replaces=older)
    assert standing(engine) == ["We have moved to York"]
    engine.forget(Selection(id=newer))
    assert engine.get(older)["kind"] == "fact"


def test_forgetting_the_middle_of_named_replacements_revives_nothing(engine):
    tuesday = keep(engine, "Ship on Tuesday", kind="fact", replaces=keep(engine, "Ship on Monday", kind="fact"))
    friday = keep(engine, "Ship on Friday", kind="fact", replaces=tuesday)
    engine.forget(Selection(id=tuesday))
    assert standing(engine) == ["Ship on Friday"]
    engine.forget(Selection(id=friday))
    assert standing(engine) == ["Ship on Monday"]


def test_a_choice_against_another_is_a_rule(engine):
    keep(engine, "Always use yarn")
    keep(engine, "Use pnpm, not yarn")
    assert standing(engine) == ["Use pnpm, not yarn"]


def test_a_rule_from_a_clock_that_was_ahead_can_be_replaced(engine):
    keep(engine, "Always use npm", created_at=clock.stamp(time.time() + 10**7))
    engine.capture(stated.statements("Always use bun", "app", source="claude", session="s1", at=clock.now()))
    assert standing(engine) == ["Always use bun"]


def test_the_command_says_what_it_replaces(user, tmp_path):
    older = user.json("remember", "Always indent with tabs")["id"]
    done = user.run("remember", "Always indent with spaces")
    assert f"It replaces {older}" in done.stderr
    assert "Nothing was stored" in user.run("remember", "Hi", "--replaces", done.stdout, cwd=tmp_path, expect=1).stderr
    assert "This holds again: Always indent with tabs" in user.run("forget", done.stdout.strip(), "--yes").stderr


def test_an_overheard_replacement_is_told_once(user, agent_of):  # noqa: F811
    user.run("remember", "Always use jest")
    agent = agent_of("claude")
    agent.start()
    agent.turn("From now on use vitest instead of jest.")
    user.run("flush")
    assert '"Always use jest" has been replaced by "From now on use vitest' in agent.turn("Go on")
    assert "replaced" not in agent.turn("And on")
    opening = agent_of("claude").start()
    assert "1 older rule was replaced" in opening
    assert "Always use jest" not in opening


@pytest.mark.slow
def test_what_is_forbidden_or_deliberate_goes_first_and_the_rest_is_counted(user, agent_of):  # noqa: F811
    user.run("remember", "Always answer in British English")
    agent = agent_of("claude")
    agent.turn("Never touch the payroll tables.")
    for start in range(0, 200, 20):
        agent.turn(" ".join(f"Always name gadget{number} after its owner." for number in range(start, start + 20)))
    user.run("flush")
    opening = agent_of("codex").start()
    shown = opening.partition("The last conversation")[0].count("preference from")
    assert "Never touch the payroll tables" in opening
    assert "British English" in opening
    assert f"{202 - shown} more rule(s) did not fit" in opening
    [finding] = [each for each in user.json("doctor", expect=1)["checks"] if each["id"] == "rules"]
    left_out = [each["id"] for each in stored(user) if each["kind"] == "preference" and each["text"] not in opening]
    assert any(each in finding["message"] for each in left_out)


def test_a_rule_about_three_equals_signs_reaches_the_agent_as_it_is(user, agent_of):  # noqa: F811
    user.run("remember", "Always compare with === in scripts")
    assert "Always compare with === in scripts" in agent_of("claude").start()


def test_the_teams_rules_are_headed_as_theirs_and_crowd_out_none_of_the_users(member, teammate, live_server):
    member.run("remember", "Always write the changelog last")
    published = [
        episodes.statement(
            f"Never restart service{number} by hand", "example.com/acme/app", source="x", audience="team"
        )
        for number in range(80)
    ]
    ask(live_server, teammate.account, "remember", episodes=published).raise_for_status()
    member.run("flush")
    own, _, teams = Agent(member, "claude").start().partition("The team's rules")
    assert "The user's preferences" in own
    assert "Always write the changelog last" in own
    assert "Never restart" not in own
    assert "the user's holds" in teams
    assert "Never restart service79" in teams


def test_no_number_of_facts_takes_a_rules_place_in_the_copy(engine, monkeypatch):
    monkeypatch.setattr("setup_cli.memory.reading.COPIED_STATEMENTS", 3)
    rule = keep(engine, "Never skip the review")
    for number in range(5):
        keep(engine, f"Fact {number}", kind="fact")
    listed = dict(Reader(engine.database, Viewer()).manifest(["app"]))
    assert (rule in listed, len(listed)) == (True, 4)
