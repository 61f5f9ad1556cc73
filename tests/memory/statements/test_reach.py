"""Which conversations a rule reaches, and when."""

import pytest

from setup_cli.memory import rules
from setup_cli.memory.model import GENERAL, Selection
from tests.memory.statements.talking import engine, kept, say  # noqa: F401
from tests.quick_agent import QuickAgent, agent_of, workers_started  # noqa: F401

TABS, SPACES = "Always use tabs in this package", "Always use spaces in this package"


def opening_in(engine, folder):  # noqa: F811
    shown, _, _ = rules.read([engine], ["app"], folder).chosen(5_000)
    return {(each.memory["text"], each.memory.get("applies_in")) for each in shown}


def test_a_folders_rule_opens_there_below_and_above(engine):  # noqa: F811
    say(engine, "one", TABS, folder="apps/web")
    reached = [
        each for each in ("", "apps", "apps/web", "apps/web/src", "apps/web2", "lib") if opening_in(engine, each)
    ]
    assert reached == ["", "apps", "apps/web", "apps/web/src"]


def test_rules_replace_one_another_only_within_a_folder(engine):  # noqa: F811
    say(engine, "one", TABS, folder="web")
    say(engine, "two", TABS, "Always use tabs", SPACES, folder="api")
    assert opening_in(engine, "") == {(TABS, "web"), (SPACES, "api"), ("Always use tabs", None)}


def test_a_folders_rule_outlives_one_of_two_conversations_that_stated_it(engine):  # noqa: F811
    for session in ("one", "two"):
        say(engine, session, TABS, folder="web")
    engine.forget(Selection(session="one"))
    assert opening_in(engine, "web") == {(TABS, "web")}


def test_this_module_said_at_the_top_is_unsure(engine):  # noqa: F811
    say(engine, "one", "Never use floats in this module", TABS)
    assert kept(engine) == {"Never use floats in this module": "suggestion", TABS: "preference"}


def test_a_general_rule_goes_with_the_project_that_it_was_said_in(engine):  # noqa: F811
    assert say(engine, "one", "Never sign off commits in any of my repos")[-1]["project"] == GENERAL
    engine.forget(Selection(projects=["app"]))
    assert kept(engine) == {}


@pytest.mark.slow
def test_remember_follows_the_words_unless_a_flag_says_otherwise(user):
    (package := user.repo / "web").mkdir()
    assert "only in web" in user.run("remember", TABS, cwd=package).stderr
    assert "only in web" in user.run("list").stdout
    assert user.json("remember", "Never sign off in any of my repos")["project"] == GENERAL
    assert user.json("remember", "Never amend in any of my repos", "--here")["project"] != GENERAL
    assert "applies_in" not in user.json("remember", SPACES, "--general", cwd=package)


@pytest.mark.slow
def test_a_new_rule_reaches_the_other_conversations_once(user, agent_of):  # noqa: F811
    for folder in ("web", "api"):
        (user.repo / folder).mkdir()
    speaker, listener = QuickAgent(user, "claude", user.repo / "web"), QuickAgent(user, "codex", user.repo / "api")
    speaker.start(), listener.start()
    user.run("remember", "Always sign tags with the heron key")
    assert "heron key" in listener.turn("Hello")
    assert "heron key" in speaker.turn(f"Never touch the payroll tables. {TABS}")
    user.run("flush")
    told = listener.turn("Thanks")
    assert ("payroll" in told, "heron" in told, "tabs" in told) == (True, False, False)
    assert listener.turn("Good") == speaker.turn("Thanks") == ""
