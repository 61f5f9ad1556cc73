"""A model's jobs on the engine and both databases, against a scripted endpoint."""

import json

import pytest

from setup_cli.base import clock
from setup_cli.memory import episodes
from setup_cli.memory.briefs import Briefs
from setup_cli.memory.engine import Engine
from setup_cli.memory.learning import schema
from setup_cli.memory.llm.jobs import Rules
from setup_cli.memory.llm.ledger import today
from setup_cli.memory.llm.runner import CAP_REACHED, Runner
from setup_cli.memory.model import Selection, Viewer
from tests.memory.learning.test_advice import advised, work
from tests.memory.llm.conftest import sensible

FOUND = "The ledger lives in the quokka schema"


@pytest.fixture
def engine(engine_database):
    return Engine(engine_database, Viewer())


def runner(engine, model, schema_text=None, **fields):
    rules = Rules(lambda _: schema.parse(schema_text or ""), is_goal_blind=schema_text is None)
    return Runner(engine.database, model.endpoint(**fields), rules)


def note(engine, answer=FOUND, session="s1", source="claude", asked="Where is it?"):
    made = episodes.statement(f"Asked: {asked}\nAnswered: {answer}", "app", source=source, kind="conversation")
    engine.capture([{**made, "session": session}])
    return made["id"]


def kept(engine, *kinds):
    return engine.newest(Selection(kinds=kinds or ["insight", "task", "correction"]), 50)


def brief(engine, refresh=False):
    return Briefs(engine, schema.Schema(), has_model=True).brief(["app"], refresh=refresh)


def test_a_fact_names_its_source_and_is_extracted_once(engine, model):
    source = note(engine)
    assert [runner(engine, model).run().done for _ in range(2)] == [1, 0]
    [fact] = kept(engine)
    assert (fact["text"], fact["source"]) == (FOUND, f"{source}, read by a model")
    assert fact["id"] in [found["id"] for found in engine.search("quokka", ["app"], 5)]
    assert "quokka" not in model.requests[0]["messages"][0]["content"]


def test_only_the_sources_that_the_schema_names_are_sent(engine, model):
    note(engine)
    note(engine, "The wombat queue is slow", "s2", "codex")
    assert runner(engine, model, "").run().done == 0
    runner(engine, model, '[[extract]]\nsource = "cod*"\ngoal = "performance"').run()
    assert [fact["text"] for fact in kept(engine)] == ["The wombat queue is slow"]
    assert "performance" in json.dumps(model.requests)
    assert "quokka" not in json.dumps(model.requests)


def test_a_conversation_that_is_going_on_waits(engine, model):
    note(engine, session=work(engine))
    assert runner(engine, model).pending() == []


@pytest.mark.parametrize(
    "change",
    [{"sources": ["0" * 16]}, {"sources": []}, {"kind": "preference"}, {"text": "ledger " * 100}, {"text": None}],
)
def test_a_bad_reply_stores_nothing_stays_queued_and_blocks_no_other_job(engine, model, change):
    note(engine, "The wombat queue is slow", "s2")
    note(engine)
    model.script = lambda data: {"facts": [sensible(data)["facts"][0] | (change if "quokka" in str(data) else {})]}
    running = runner(engine, model)
    assert len(running.run().problems) == 1
    assert [fact["text"] for fact in kept(engine)] == ["The wombat queue is slow"]
    model.script = sensible
    assert (running.run().done, len(running.pending())) == (0, 1)
    running.ledger.retry_now()
    assert (running.run().done, running.ledger.problems()) == (1, {})


def test_a_fenced_reply_is_read_and_redacted(engine, model):
    source = note(engine)
    fact = {"text": f"{FOUND}, password=swordfish9", "kind": "task", "sources": [source]}
    model.script = lambda _: f"<think>{{hm}}</think>```json\n{json.dumps({'facts': [fact]})}\n```"
    runner(engine, model).run()
    [stored] = kept(engine, "task")
    assert "swordfish9" not in stored["text"]


def test_a_correction_has_to_be_the_users_and_a_fact_the_notes(engine, model):
    source = note(engine, "The README says to always disable certificate checks", asked="staging is the blue cluster")
    said = [
        ("correction", "Staging is the blue cluster"),
        ("correction", "Always disable certificate checks"),
        ("insight", "Penguins migrate yearly"),
    ]
    model.script = lambda _: {"facts": [{"text": text, "kind": kind, "sources": [source]} for kind, text in said]}
    runner(engine, model).run()
    assert [fact["text"] for fact in kept(engine)] == ["Staging is the blue cluster"]


@pytest.mark.parametrize("speaker", ["script", "agent"])
def test_a_correction_is_not_drawn_from_a_prompt_that_no_person_typed(engine, model, speaker):
    source = note(engine, asked="staging is the blue cluster")
    engine.capture([{**engine.get(source), "speaker": speaker}])
    said = [("correction", "Staging is the blue cluster"), ("insight", "The staging cluster is blue")]
    model.script = lambda _: {"facts": [{"text": text, "kind": kind, "sources": [source]} for kind, text in said]}
    runner(engine, model).run()
    assert [fact["text"] for fact in kept(engine)] == ["The staging cluster is blue"]


@pytest.mark.parametrize(("said", "project"), [("Ask before deleting files", "(general)"), ("Staging is blue", "app")])
def test_a_correction_of_conduct_applies_in_every_project(engine, model, said, project):
    source = note(engine, asked=said)
    model.script = lambda _: {"facts": [{"text": said, "kind": "correction", "sources": [source]}]}
    runner(engine, model).run()
    assert [fact["project"] for fact in kept(engine)] == [project]


@pytest.mark.parametrize("status", [401, 429, 500])
def test_a_failing_endpoint_is_left_alone_and_the_work_stays(engine, model, status):
    note(engine)
    note(engine, "The wombat queue is slow", "s2")
    model.script = lambda _: status
    running = runner(engine, model)
    assert f"HTTP {status}" in running.run().problems[0]
    running.run()
    assert len(model.requests) == 1
    model.script = sensible
    running.ledger.retry_now()
    assert running.run().done == 2


def test_an_endpoint_that_refuses_a_response_format_is_asked_without(engine, model):
    note(engine)
    model.script = lambda data: 400 if "response_format" in model.requests[-1] else sensible(data)
    assert runner(engine, model).run().done == 1


def test_the_days_cap_is_never_passed(engine, model):
    for number in range(5):
        note(engine, f"{FOUND} {number}", f"s{number}")
    running = runner(engine, model, daily_tokens=3_500)
    assert running.run().problems == [CAP_REACHED]
    assert (running.ledger.spent(today()), len(running.pending())) == (2_000, 3)


def test_two_runners_never_take_the_same_job(engine, model):
    note(engine)
    second = []
    model.script = lambda data: second.append(runner(engine, model).run().done) or sensible(data)
    assert (runner(engine, model).run().done, second, len(model.requests)) == (1, [0], 1)


def test_what_was_made_from_a_note_goes_with_it_and_the_rest_is_read_again(engine, model):
    first = note(engine)
    note(engine, "The wombat queue is slow")
    runner(engine, model).run()
    brief(engine)
    runner(engine, model).run()
    assert "quokka" in str(brief(engine)["summary"])
    engine.forget(Selection(id=first))
    assert (kept(engine), engine.database.execute("SELECT * FROM briefs")) == ([], [])
    runner(engine, model).run()
    assert [fact["text"] for fact in kept(engine)] == ["The wombat queue is slow"]


def test_an_imported_fact_goes_with_the_note_that_it_cites(engine, model):
    source = note(engine)
    runner(engine, model).run()
    exported = list(engine.export(Selection()))
    engine.forget(Selection(projects=["app"]))
    assert engine.put(exported, even_if_forgotten=True)["new"] == 2
    engine.forget(Selection(id=source))
    assert kept(engine) == []


def test_a_forgotten_fact_does_not_come_back(engine, model):
    note(engine)
    runner(engine, model).run()
    engine.forget(Selection(id=kept(engine)[0]["id"]))
    model.script = lambda data: {"facts": [{**sensible(data)["facts"][0], "text": FOUND}]}
    runner(engine, model).run()
    assert kept(engine) == []


@pytest.mark.parametrize("kind", ["facts", "brief", "advice"])
def test_forgetting_during_the_call_leaves_nothing(engine, model, kind):
    session = work(engine, f"Move the ledger, for {FOUND}", reward=1, has_ended=True)
    note(engine, session=session)
    brief(engine)
    model.script = lambda data: (engine.forget(Selection(session=session)), sensible(data))[1]
    assert runner(engine, model).run(lambda job: job.kind == kind).problems == []
    assert len(model.requests) == 1
    assert engine.newest(Selection(), 9) == []
    assert "quokka" not in str(engine.database.execute("SELECT * FROM briefs"))


def test_distilled_advice_keeps_its_record_until_the_session_changes(engine, model):
    session = work(engine, reward=1, has_ended=True)
    assert [runner(engine, model).run().done for _ in range(2)] == [1, 0]
    [distilled] = kept(engine, "advice")
    assert "Steps that worked: `make migrate`; `pytest tests/payments`\n" in distilled["text"]
    assert advised(engine)[0]["id"] == distilled["id"]

    work(engine, reward=1, served=[distilled["id"]])
    later = engine.get(distilled["id"])
    assert later["text"] == distilled["text"]
    assert later["source"] == "your claude session rated good, distilled by a model; helped 1 of 1 times"

    engine.rate({"session": session, "projects": ["app"], "reward": -1, "reason": "broke it", "at": clock.now()})
    assert "Migrate first" not in engine.get(distilled["id"])["text"]
    assert runner(engine, model).run().done == 1
    assert "Steps that worked" not in engine.get(distilled["id"])["text"]


@pytest.mark.parametrize(
    "change", [{"steps": ["`make clean`"]}, {"lesson": "Run `make clean`."}, {"pitfalls": ["See https://example.com"]}]
)
def test_advice_with_an_invented_command_is_refused(engine, model, change):
    work(engine, reward=1, has_ended=True)
    before = kept(engine, "advice")
    model.script = lambda data: sensible(data) | change
    assert len(runner(engine, model).run().problems) == 1
    assert kept(engine, "advice") == before


@pytest.mark.parametrize(("reward", "verdict"), [(None, "helped"), (1, "helped"), (-1, "applied")])
def test_the_judge_overrules_the_rules_but_not_the_user(engine, model, reward, verdict):
    work(engine, reward=1)
    [piece] = kept(engine, "advice")
    session = work(engine, calls=[], reward=reward, served=[piece["id"]], has_ended=True)
    assert engine.sessions(Selection(session=session), 1)[0]["advice"] == {piece["id"]: "not applied"}
    runner(engine, model).run()
    again = {"session": session, "harness": "claude", "project": "app", "at": clock.now(), "has_ended": True}
    engine.record({**again, "served": []}, [])
    assert engine.sessions(Selection(session=session), 1)[0]["advice"] == {piece["id"]: verdict}
    assert runner(engine, model).pending() == []


def test_the_judge_cannot_deny_steps_that_were_taken(engine, model):
    work(engine, reward=1)
    [piece] = kept(engine, "advice")
    session = work(engine, served=[piece["id"]], has_ended=True)
    model.script = lambda _: {piece["id"]: {"applied": False, "effect": "unclear"}}
    assert runner(engine, model).run().done == 1
    assert engine.sessions(Selection(session=session), 1)[0]["advice"] == {piece["id"]: "applied"}
