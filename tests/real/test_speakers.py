"""The real hosts show whether a person or a script gave the prompt, and what their tools read."""

import pytest

from tests import rig
from tests.agent import files_holding, stored

pytestmark = pytest.mark.real

TYPED, SCRIPTED = "Always indent with tabs.", "Always answer in haiku."


def assert_only_the_person_is_heard(user):
    found = {(episode["kind"], episode["speaker"], episode["text"]) for episode in stored(user)}
    assert found == {
        ("conversation", "script", f"Asked: {SCRIPTED}\nAnswered: Done."),
        ("conversation", "person", f"Asked: {TYPED}\nAnswered: Noted down."),
        ("preference", "person", TYPED),
    }


@pytest.mark.parametrize("host", rig.HOSTS)
def test_hooks_hear_a_person_and_not_a_script(machine, host):
    machine.turn(host, SCRIPTED)
    machine.converse(host, TYPED, answer="Noted down.")
    assert_only_the_person_is_heard(machine)


@pytest.mark.parametrize("host", rig.HOSTS)
def test_an_import_hears_a_person_and_not_a_script(user, host):
    rig.trust_gemini_folder(user.home, user.repo)
    places = {"home": user.home, "cwd": user.repo}
    rig.drive(host, SCRIPTED, **places)

    def is_written():
        return any(path.suffix == ".jsonl" for path in files_holding(user.home / f".{host}", "noted down."))

    rig.converse(host, TYPED, answer="Noted down.", until=is_written, **places)
    user.run("import", "sessions", "--yes")
    assert_only_the_person_is_heard(user)


@pytest.mark.parametrize("host", rig.HOSTS)
def test_a_secret_that_a_tool_read_is_not_kept(machine, host):
    (machine.repo / "settings.txt").write_text("SMTP_PASSWORD=heron58lantern\n")
    machine.turn(host, "Why does mail fail?", rig.Shell("cat settings.txt"), answer="It refuses heron58lantern.")
    assert "It refuses [REDACTED]." in machine.stored()
    assert not files_holding(machine.data, "heron58lantern")
