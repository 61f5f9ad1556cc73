"""A renewal never loses the sign-in."""

import json
import os
import subprocess
import threading
import time

import pytest

from setup_cli.auth import keychain, sign_ins
from setup_cli.backends.team import status
from setup_cli.base import contexts
from setup_cli.net.errors import KeyringUnavailable, SignInNeeded, Unreachable
from tests.auth.scripted import PORTAL
from tests.cli.install.machine import tree


def renewals(team):
    return [request for request in team.sent_to("/token") if request.fields["grant_type"] == "refresh_token"]


def test_it_renews_when_due_and_after_a_401_and_not_otherwise(joined, me, make_due):
    for cause, total in ((make_due, 1), (lambda team: team.expire_access_tokens(), 2), (id, 2)):
        cause(joined)
        assert me(joined) == "ada@example.com"
        assert len(renewals(joined)) == total


@pytest.mark.slow_cases
@pytest.mark.parametrize("reply", [(503, {"error": "invalid_grant"}), PORTAL, (401, "Who?"), (400, {"error": "other"})])
def test_a_failed_renewal_is_not_a_sign_out(joined, me, reply):
    joined.expire_access_tokens()
    joined.replies["/token"] = reply
    with pytest.raises(Unreachable):
        me(joined)
    del joined.replies["/token"]
    assert me(joined) == "ada@example.com"


def test_a_token_that_only_the_clock_calls_old_is_still_used(joined, me, make_due):
    make_due(joined)
    joined.replies["/token"] = (503, "")
    assert me(joined) == "ada@example.com"


@pytest.mark.parametrize("reply", [PORTAL, (401, "Who?"), (307, "", {"Location": "/elsewhere"})])
def test_a_portal_s_answer_is_not_the_server_s(joined, me, reply):
    joined.replies["/api/me"] = reply
    with pytest.raises(Unreachable, match="Something other than memstore"):
        me(joined)
    assert not joined.sent_to("/elsewhere")
    assert not renewals(joined)


def test_the_server_s_own_refusal_ends_the_sign_in(joined, me, folders, run):
    joined.live.clear()
    with pytest.raises(SignInNeeded, match="expired"):
        me(joined)
    assert not os.path.exists(contexts.sign_in_path(folders, joined.url))
    assert "You are in acme" in run("login")


def test_a_renewal_outlives_a_caller_that_is_killed(joined, user, me):
    spent, killed = threading.Event(), threading.Event()

    def slowly(request):
        reply = joined.usual(request)
        spent.set()
        killed.wait(60)
        return reply

    joined.replies["/token"] = slowly
    joined.expire_access_tokens()
    with subprocess.Popen([user.program, "login"], env=user.env, start_new_session=True) as caller:
        assert spent.wait(60)
        os.killpg(caller.pid, 9)
    killed.set()
    assert me(joined) == "ada@example.com"
    assert len(renewals(joined)) == 1


def test_a_worker_that_renews_and_fails_leaves_tokens_only_in_the_record(joined, user, folders, wait_until):
    joined.expire_access_tokens()
    joined.replies["/api/orgs/acme/memory/manifest"] = lambda request: joined.whose(request.bearer) and (500, "")
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(user.repo)}
    user.run("hook", "--harness", "claude", stdin=json.dumps(payload), env={"MEMSTORE_TOKEN": "planted"})
    wait_until(lambda: status.of(folders, contexts.Contexts(folders).teams[0]).problem)
    assert len(renewals(joined)) == 1
    assert "planted" not in repr(joined.requests)
    stored = {str(user.home / name): content or b"" for name, content in tree(user.home).items()}
    holders = {path for path in stored for token in joined.issued if token.encode() in stored[path]}
    assert holders == {contexts.sign_in_path(folders, joined.url)}


def test_a_hung_keyring_is_given_up_on(tmp_path, monkeypatch):
    (tmp_path / "hanging.py").write_text("import time; time.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "hanging.Keyring")
    monkeypatch.setattr(keychain, "DEADLINE_SECONDS", 1)
    with pytest.raises(KeyringUnavailable, match="does not answer"):
        keychain.read("entry")


def test_a_host_s_child_runs_with_the_terminal_s_variables(run, team, me, folders):
    os.environ.update(https_proxy="http://terminal.example", DBUS_SESSION_BUS_ADDRESS="unix:path=/no/bus")
    run("join", team.url, "--yes")
    del os.environ["https_proxy"]
    from_repository = ["HTTPS_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE", "KEYRING_PROPERTY_FILE"]
    os.environ.update(dict.fromkeys([*from_repository, "PYTHON_KEYRING_BACKEND", "MEMSTORE_TOKEN"], "planted"))
    os.environ["DBUS_SESSION_BUS_ADDRESS"] = "${env:DBUS_SESSION_BUS_ADDRESS}"
    assert me(team, started_by_host=True) == "ada@example.com"
    assert not os.environ.keys() & from_repository
    assert os.environ["https_proxy"] == "http://terminal.example"
    assert os.environ["PYTHON_KEYRING_BACKEND"] == "keyring.backends.null.Keyring"
    assert os.environ["DBUS_SESSION_BUS_ADDRESS"] == "unix:path=/no/bus"


def test_a_renewal_is_due_shortly_before_the_token_ends(joined, folders):
    assert 3000 < sign_ins.load(folders, joined.url).renew_at - time.time() < 3600
