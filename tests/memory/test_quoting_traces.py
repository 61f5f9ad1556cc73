"""The quick search for quotations misses none."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.forgetting.tombstones import GAP, words_of
from setup_cli.memory.learning.traces import SHELL, Call
from setup_cli.memory.model import FIX, GENERAL, Selection, Viewer
from tests.memory.learning.test_fixes import FAILS, PASSES, talk

AT = "2026-01-01T00:00:00.000Z"


@pytest.fixture
def engine(engine_database):
    return Engine(engine_database, Viewer())


def trace(engine, project, texts):
    turns = [
        episodes.new(episodes.stable_id(project, number), text, "trace", project, session=project, at=AT)
        for number, text in enumerate(texts)
    ]
    report = {"session": project, "harness": "claude", "project": project, "at": AT, "served": [], "has_ended": True}
    engine.record(report, turns)


def traces_in(engine, project):
    rows = engine.database.execute("SELECT text FROM traces WHERE project = ? ORDER BY seq", [project])
    return [text for (text,) in rows]


@pytest.mark.parametrize("by_hash", [False, True])
@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        ("The vault_key is zanzibar-7", "the VAULT_KEY\tis:\x1fZanzibar 7"),
        ("Hauptstrasse office kelvin", "HAUPTSTRAßE oﬃce \u212aelvin"),
        ("Hauptstraße oﬃce kelvin", "HAUPTSTRASSE OFFICE Kelvin"),
        ("Пароль от склада жираф", "ПАРОЛЬ от склада, ЖИРАФ"),
        ("仓库的密码是长颈鹿", "仓库的密码，是长颈鹿"),
    ],
)
def test_a_quotation_in_a_trace_goes_however_it_is_spelled(engine, said, quoted, by_hash):
    for project in ("app", "other"):
        trace(engine, project, [f"Gave: {quoted}!"])
    memory = episodes.statement(said, GENERAL, source="test")
    if by_hash:
        engine.cut(words_of(memory))
    else:
        engine.forget(Selection(id=engine.remember(memory)["statement"]["id"]))
    assert traces_in(engine, "app") == traces_in(engine, "other") == [f"Gave: {GAP}!"]


def test_every_trace_and_turn_of_the_project_is_reached_when_there_are_many_of_one_moment(engine):
    said = "The alarm code is zanzibar"
    trace(engine, "app", [said] * 450)
    trace(engine, "other", [said])
    engine.put([episodes.new(f"{n:016x}", f"Asked: {said}", "conversation", "app", at=AT) for n in range(250)])
    engine.forget(Selection(id=engine.remember(episodes.statement(said, "app", source="test"))["statement"]["id"]))
    assert (traces_in(engine, "app"), traces_in(engine, "other")) == ([GAP] * 450, [said])
    assert {each["text"] for each in engine.export(Selection())} == {f"Asked: {GAP}"}


@pytest.mark.parametrize("project", ["app", GENERAL])
def test_a_preview_lists_the_fix_whose_command_has_the_words(engine, project):
    talk(engine, [FAILS, Call(SHELL, "go install ./tools/sqlc-gen-kiwi --mirror zanzibar okapi"), PASSES])
    [fix] = engine.newest(Selection(kinds=[FIX]), 5)
    named = engine.remember(episodes.statement("mirror zanzibar okapi", project, source="test"))["statement"]
    changes = engine.preview(Selection(id=named["id"]), 20)
    assert fix["id"] in [each["id"] for each in (*changes["erased"], *changes["shortened"])]
