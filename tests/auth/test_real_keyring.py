"""gnome-keyring on a session bus of the test's own."""

import os
import signal
import subprocess
import tempfile

import pytest

from setup_cli.auth import keychain, sign_ins
from setup_cli.net.errors import KeyringUnavailable
from tests.cli.install.machine import tree

pytestmark = pytest.mark.real


class Keyring:
    def __init__(self, env, wait_until):
        import secretstorage

        self.env, self.wait_until = env, wait_until
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = env["DBUS_SESSION_BUS_ADDRESS"]
        self.bus = secretstorage.dbus_init()

    def start(self):
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        self.daemon = subprocess.Popen(command, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        with self.daemon.stdin as password:
            password.write(b"test")
        self.wait_until(self.is_up)

    def stop(self):
        self.daemon.kill()
        self.daemon.wait()
        self.wait_until(lambda: not self.is_up())

    def is_up(self):
        from jeepney import message_bus

        # Any call to the service itself would make the bus start a second, locked one.
        return self.bus.send_and_get_reply(message_bus.NameHasOwner("org.freedesktop.secrets")).body[0]

    @property
    def collection(self):
        import secretstorage

        return secretstorage.Collection(self.bus)

    def secrets(self):
        return [item.get_secret().decode() for item in self.collection.get_all_items()]


@pytest.fixture
def keyring(user, wait_until):
    del os.environ["PYTHON_KEYRING_BACKEND"], user.env["PYTHON_KEYRING_BACKEND"]
    with tempfile.TemporaryDirectory() as folder:
        env = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "PATH": "/usr/bin:/bin"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        command = ["dbus-run-session", "--", "sh", "-c", 'echo "$DBUS_SESSION_BUS_ADDRESS"; read _']
        with subprocess.Popen(command, env=env, **pipes) as session:
            keyring = Keyring({**env, "DBUS_SESSION_BUS_ADDRESS": session.stdout.readline().strip()}, wait_until)
            try:
                keyring.start()
                yield keyring
            finally:
                keyring.stop()
                keyring.bus.close()


def in_files(home, token):
    return any(token.encode() in (content or b"") for content in tree(home).values())


def test_unlocked_it_holds_the_token_even_for_a_host_s_child_with_no_bus(keyring, joined, run, me, home):
    assert keyring.secrets() == [joined.issued[-1]]
    arguments = []

    def note_arguments(_):
        arguments.extend(
            subprocess.check_output(["ps", "-ww", "-o", "args", "--ppid", str(os.getpid())], text=True).split("\n")
        )

    joined.replies["/token"] = note_arguments
    joined.expire_access_tokens()
    del os.environ["DBUS_SESSION_BUS_ADDRESS"]
    assert me(joined, started_by_host=True) == "ada@example.com"
    assert keyring.secrets() == [joined.issued[3]]
    assert not in_files(home, joined.issued[3])
    assert any("setup_cli.auth.renewal" in line for line in arguments)
    assert not any(token in line for token in joined.issued for line in arguments)
    assert "in the system's keyring" in run("whoami")
    run("uninstall", "--purge", "--yes")
    assert (keyring.secrets(), joined.live) == ([], {})


def test_two_homes_share_no_entry(keyring, run, team, monkeypatch, tmp_path):
    for name in ("one", "two"):
        monkeypatch.setenv("MEMSTORE_HOME", str(tmp_path / name))
        run("join", team.url, "--yes")
    run("logout")
    assert keyring.secrets() == [team.issued[1]]


def test_locked_is_not_signed_out(keyring, joined, run, me, folders, make_due):
    keyring.collection.lock()
    make_due(joined)
    assert me(joined) == "ada@example.com"
    joined.expire_access_tokens()
    with pytest.raises(KeyringUnavailable, match="locked"):
        me(joined, started_by_host=True)
    assert "The keyring that holds your sign-in is locked." in run("doctor", expect=1)
    assert sign_ins.load(folders, joined.url).is_in_keyring
    assert "from your keyring by hand" in run("logout")


def test_it_locks_in_the_middle_of_a_renewal(keyring, joined, me):
    joined.replies["/token"] = lambda _: keyring.collection.lock()
    for _ in range(2):
        joined.expire_access_tokens()
        assert me(joined) == "ada@example.com"


def test_locked_at_the_join(keyring, run, team, me):
    keyring.collection.lock()
    assert "The keyring is locked" in run("join", team.url, "--yes")
    team.expire_access_tokens()
    assert me(team) == "ada@example.com"


def test_frozen_and_restarted(keyring, joined, folders, me, monkeypatch):
    monkeypatch.setattr(keychain, "DEADLINE_SECONDS", 3)
    keyring.daemon.send_signal(signal.SIGSTOP)
    with pytest.raises(KeyringUnavailable, match="does not answer"):
        sign_ins.load(folders, joined.url).read_refresh_token(may_prompt=False)
    # Not thawed: gnome-keyring can abort on the waiting request of a client that has gone.
    keyring.stop()
    keyring.start()
    joined.expire_access_tokens()
    assert me(joined) == "ada@example.com"


def test_absent_later_is_not_signed_out(keyring, joined, me):
    joined.expire_access_tokens()
    del os.environ["DBUS_SESSION_BUS_ADDRESS"]
    with pytest.raises(KeyringUnavailable, match="out of reach"):
        me(joined)
    assert me(joined, started_by_host=True) == "ada@example.com"


def test_absent_from_the_start(run, team, me, home):
    del os.environ["PYTHON_KEYRING_BACKEND"]
    assert "No keyring was found" in run("join", team.url, "--yes")
    team.expire_access_tokens()
    assert me(team) == "ada@example.com"
    assert in_files(home, team.issued[-1])


def test_it_holds_the_sync_key_too_and_while_it_is_locked_changes_wait(keyring, user, home, tmp_path):
    bus = {"DBUS_SESSION_BUS_ADDRESS": os.environ["DBUS_SESSION_BUS_ADDRESS"]}
    key = user.run("sync", "init", tmp_path / "place", env=bus).stdout.strip()
    assert keyring.secrets() == [key]
    assert not in_files(home, key)
    assert "keyring" not in user.run("flush").stderr  # As a host's child, with no bus.

    keyring.collection.lock()
    user.run("remember", "Billing listens on port 7001")
    assert "Unlock it" in user.run("sync", expect=1).stderr
    keyring.stop()
    keyring.start()
    user.run("sync", "off")

    assert keyring.secrets() == []
    assert list((tmp_path / "place").rglob("*.log"))
