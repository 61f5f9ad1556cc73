import json

import pytest

from tests.agent import Agent, files_holding
from tests.backends.reme import fake
from tests.backends.reme.support import complete_turn


@pytest.mark.parametrize("is_frozen", [False, True])
@pytest.mark.parametrize("by", ["id", "--session", "--project", "--before"])
def test_it_reaches_what_is_queued(user, reme, run, box, by, is_frozen):
    reme.stop()
    turn = complete_turn("zebra", session="one", project="github.com/acme/zoo", at="2020-03-01T10:00:00.000Z")
    complete_turn("spared", session="two")
    if is_frozen:
        box.release()
    value = {"--session": "one", "--project": "github.com/acme/zoo", "--before": "2020-06-01"}
    assert "cannot erase its transcripts" in run("forget", *([turn] if by == "id" else [by, value[by]]), "--yes")
    assert not files_holding(user.data, "zebra")
    complete_turn("zebra", session="one", project="github.com/acme/zoo", at="2020-03-01T10:00:00.000Z")
    reme.start()
    run("flush")
    assert reme.said() == ["spared", "Done."]


def test_it_reaches_what_waits_for_a_reme_that_was_left(user, reme, run):
    complete_turn("sent", session="one")
    run("flush")
    reme.stop()
    complete_turn("zebra", session="one")
    assert "Not sent: 1 write" in run("logout")
    run("forget", "--session", "one", "--yes")
    assert not files_holding(user.data, "zebra")
    reme.start()
    run("join", reme.url)
    run("flush")
    assert reme.said() == ["sent", "Done."]
    assert not reme.notes


def test_a_statement_is_cut_from_a_batch_which_then_has_a_new_id(reme, run):
    remembered = json.loads(run("remember", "The vault code is marmalade", "--json"))
    statement = remembered["id"]
    complete_turn("Note that the vault code is marmalade, please", project=remembered["project"])
    reme.faults["auto_memory"] = fake.failure("Error: 401")
    run("flush", expect=1)
    run("forget", statement, "--yes")
    assert not reme.notes
    reme.faults.clear()
    run("flush")
    assert reme.said() == ["Note that [forgotten], please", "Done."]
    assert len({body["request_id"] for body in reme.sent("auto_memory")}) == 2


def test_it_reaches_a_turn_under_way_beyond_the_length_of_its_note(user, reme, run):
    statement = json.loads(run("remember", "The vault code is marmalade", "--json"))["id"]
    Agent(user, "cursor").ask("Filler words. " * 200 + "The vault code is marmalade. " + "Filler words. " * 200)
    run("forget", statement, "--yes")
    assert not files_holding(user.data, "marmalade")


def test_a_conversations_note_goes_when_reme_is_back_and_is_hidden_until_then(reme, run):
    complete_turn("zebra", session="one")
    complete_turn("spared", session="two")
    run("flush")
    gone, spared = reme.notes
    reme.stop()
    said = run("forget", "--session", "one", "--yes")
    assert "does not keep projects apart" in said
    assert "It goes from ReMe when" in said
    reme.start()
    assert gone not in run("search", "note")
    run("flush")
    assert list(reme.notes) == [spared]


def test_forgetting_one_sent_turn_names_the_note_that_may_repeat_it(reme, run):
    turn = complete_turn("zebra")
    run("flush")
    (path,) = reme.notes
    assert f"reme:{path}" in run("forget", turn, "--yes")
    assert path in reme.notes


def test_what_cannot_be_forgotten_says_why(reme, run):
    assert "Forget the notes" in run("forget", "reme:daily/2026-03-01.md", "--yes", expect=1)
    assert "No memory has the id" in run("forget", "reme:digest/none.md", "--yes", expect=1)
    reme.stop()
    assert "Could not reach" in run("forget", "reme:digest/some.md", "--yes", expect=1)
