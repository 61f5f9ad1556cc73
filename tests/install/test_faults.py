"""Setup and uninstall, killed or out of disk space at each write."""

import itertools
import re
import signal
from functools import partial

import pytest

from setup_cli.hosts import HOSTS
from setup_cli.install import locks
from tests.fuzzing import TIMES
from tests.install import faults, homes
from tests.install.support import snapshot

EVERY_FAULT = TIMES > 1
NAMES = [host.name for host in HOSTS] if EVERY_FAULT else ["claude"]
UNINSTALL = ("uninstall", "--yes")
USERS_FILES = {
    ".claude/settings.json": homes.CLAUDE_SETTINGS,
    ".claude.json": homes.CLAUDE_STATE,
    ".codex/config.toml": homes.CODEX_CONFIG,
    ".gemini/settings.json": homes.GEMINI_SETTINGS,
    ".cursor/hooks.json": b"",
    ".aider.conf.yml": b"read: CONVENTIONS.md  # ours\n",
    ".continue/config.yaml": b"name: Mine\nversion: 1.0.0\nschema: v1\n",
    ".config/git/ignore": b"",
    ".local/share/recently-used.xbel": b"",
    ".local/state/lesshst": b"",
}


@pytest.fixture(autouse=True)
def lived_in(home, monkeypatch):
    homes.build(homes.Case("Settings of the user's own in every syntax.", "claude", USERS_FILES), home)
    (home / "dotfile.json").hardlink_to(home / ".claude/settings.json")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setattr(locks, "STALE_SECONDS", 0)


def setup_of(name):
    return "setup", "--yes", "--harness", name


def hosts_side(home):
    """Without memstore's own folders, whose files differ from run to run."""
    ours = (".config/memstore", ".local/share/memstore", ".local/state/memstore")
    return {name: state for name, state in snapshot(home).items() if not name.startswith(ours)}


def cases(writes, events):
    """The writes to strike, and for each whether the user then sets up again or uninstalls."""
    steps = [step for step, (event, _) in enumerate(writes) if events is None or event in events]
    if EVERY_FAULT:
        return list(itertools.product(steps, (True, False)))
    # Of those that are alike, such as one to each skill, the last stands for the rest.
    kinds = {(writes[step][0], writes[step][1].partition("/skills")[0]): step for step in steps}
    return list(zip(sorted(kinds.values()), itertools.cycle((True, False))))


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "events"), [(faults.kill, None), (faults.fill_disk, ["open"])], ids=["kill", "full"])
@pytest.mark.parametrize("command", ["setup", "uninstall"])
@pytest.mark.parametrize("name", NAMES)
def test_a_fault_at_each_write(home, name, command, fault, events):
    setup, untouched, old = setup_of(name), snapshot(home), hosts_side(home)
    writes = {"setup": faults.succeed(*setup).writes}
    new = hosts_side(home)
    writes["uninstall"] = faults.succeed(*UNINSTALL).writes
    chosen = cases(writes[command], events)
    assert len(chosen) > 3

    for step, sets_up in chosen:
        where = step, writes[command][step], sets_up
        if command == "uninstall":
            faults.succeed("hooks", "install", "--harness", name)

        outcome = faults.run(*(setup if command == "setup" else UNINSTALL), fault=fault, at=step)

        if fault is faults.kill:
            assert outcome.exit_code == -signal.SIGKILL, where
        else:
            assert outcome.exit_code == 0 or re.search("(?i)file too large|check the disk", outcome.screen), where
        now = hosts_side(home)
        assert [path for path in old | new if now.get(path) not in (old.get(path), new.get(path))] == [], where
        if sets_up:
            faults.succeed(*setup)
            assert hosts_side(home) == new, where
            assert not list(home.rglob("installed-hosts/**/*.tmp")), where
        faults.succeed(*(("hooks", "uninstall", "--harness", name) if sets_up else UNINSTALL))
        assert snapshot(home) == untouched, where
        assert (home / "dotfile.json").samefile(home / ".claude/settings.json"), where


def test_uninstall_makes_no_lock_in_an_agent_that_was_not_set_up():
    faults.succeed(*setup_of("aider"))
    assert [path for _, path in faults.succeed(*UNINSTALL).writes if path.startswith(".claude")] == []


def write_through_the_link(home):
    """The number of setup's write that changes the hard-linked file in place."""
    writes = faults.succeed(*setup_of("claude")).writes
    installed = (home / "dotfile.json").read_bytes()
    faults.succeed(*UNINSTALL)
    return writes.index(("open", ".claude/.settings.json.memstore.link")), installed


def test_a_kill_half_way_through_a_hard_linked_file(home):
    untouched, settings, twin = snapshot(home), home / ".claude/settings.json", home / "dotfile.json"
    step, installed = write_through_the_link(home)

    outcome = faults.run(*setup_of("claude"), fault=partial(faults.kill_after, 200), at=step)

    assert outcome.exit_code == -signal.SIGXFSZ
    assert settings.read_bytes() == installed
    assert twin.read_bytes() == installed[:200] + homes.CLAUDE_SETTINGS[200:]
    faults.succeed(*UNINSTALL)
    assert snapshot(home) == untouched
    assert twin.samefile(settings)


@pytest.mark.slow
def test_an_edit_to_the_other_link_after_a_kill_is_not_lost(home):
    step, installed = write_through_the_link(home)
    faults.run(*setup_of("claude"), fault=faults.kill, at=step)
    (home / "dotfile.json").write_text('{"model": "haiku"}')

    faults.succeed(*setup_of("claude"))

    assert (home / "dotfile.json").read_text() == '{"model": "haiku"}'
    assert (home / ".claude/settings.json").read_bytes() == installed
    assert not list(home.glob(".claude/.*"))


@pytest.mark.slow
def test_eight_setups_at_once(home):
    untouched, setup = snapshot(home), (*setup_of("claude"), "--harness", "codex", "--harness", "aider")
    faults.succeed(*setup)
    once = hosts_side(home)
    faults.succeed(*UNINSTALL)

    outcomes = [wait() for wait in [faults.start(*setup) for _ in range(8)]]

    assert [outcome.exit_code for outcome in outcomes] == [0] * 8, [outcome.screen for outcome in outcomes]
    assert hosts_side(home) == once
    faults.succeed(*UNINSTALL)
    assert snapshot(home) == untouched
