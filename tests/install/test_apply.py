"""Writing: links, modes, backups, locks and failures."""

import errno
import json
import multiprocessing
import os
import threading
import time
from pathlib import Path

import pytest

from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.install import apply, backups, locks, plan, receipt, writing
from tests.install.support import install, rule, server, shared, snapshot, uninstall, whole_host

processes = multiprocessing.get_context("fork")


@pytest.fixture
def folder(home):
    folder = home / ".agent"
    folder.mkdir()
    (folder / "settings.json").write_text('{"hooks": null, "permissions": {"allow": [ ]}}')
    (folder / "settings.json").chmod(0o640)
    return folder


def test_planning_writes_nothing(home, folder):
    before = snapshot(home)
    assert len(plan.plan_install(paths.locate(), "agent", whole_host(folder)).changes) == 3
    assert not plan.plan_removal(paths.locate(), "agent", whole_host(folder)).changes
    assert snapshot(home) == before


def test_links_that_lead_nowhere_yet(home):
    (home / ".agent").symlink_to("dotfiles/agent")
    (home / "state.json").symlink_to("dotfiles/deep/state.json")
    before = snapshot(home)
    wanted = [*whole_host(home / ".agent"), shared(home / "state.json", server())]
    install(*wanted)
    assert (home / "dotfiles/agent/config.toml").is_file()
    assert (home / "dotfiles/deep/state.json").is_file()
    uninstall(*wanted)
    assert snapshot(home) == before


def test_a_file_of_ours_that_moved_to_dotfiles_leaves_no_broken_link(home):
    file = shared(home / "settings.json", server())
    install(file)
    file.path.symlink_to(file.path.rename(home / "dotfile.json"))
    uninstall(file)
    assert file.path.read_text() == "{}\n"


def test_hard_links_stay_joined(home, folder):
    twin = home / "twin.json"
    twin.hardlink_to(folder / "settings.json")
    before = snapshot(home)
    install(*whole_host(folder))
    assert "memstore" in twin.read_text()
    uninstall(*whole_host(folder))
    assert snapshot(home) == before


def test_a_file_of_ours_that_was_hard_linked_to_dotfiles_is_emptied_there_too(home):
    file = shared(home / "settings.json", server())
    install(file)
    (home / "dotfile.json").hardlink_to(file.path)
    uninstall(file)
    assert (home / "dotfile.json").read_text() == file.path.read_text() == "{}\n"


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_two_files_of_one_host_that_are_one_file(home, link):
    (home / "new.json").write_text('{"servers": { }}')
    link(home / "old.json", home / "new.json")
    before, wanted = snapshot(home), [shared(home / name, server()) for name in ("new.json", "old.json")]
    install(*wanted)
    assert (home / "old.json").read_text().count("/bin/memstore") == 1
    uninstall(*wanted)
    assert snapshot(home) == before


def test_a_file_that_two_hosts_share_by_a_hard_link_keeps_the_entry_for_the_last(home):
    (home / "a.json").write_text('{"servers": { }}')
    (home / "b.json").hardlink_to(home / "a.json")
    before = snapshot(home)
    for owner in "ab":
        install(shared(home / f"{owner}.json", server()), owner=owner)
    uninstall(shared(home / "a.json", server()), owner="a")
    assert "memstore" in (home / "b.json").read_text()
    uninstall(shared(home / "b.json", server()), owner="b")
    assert snapshot(home) == before


def test_owner_and_mode_stay(folder):
    path = folder / "settings.json"
    owner = (1234, 1235) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    os.chown(path, *owner)
    install(*whole_host(folder))
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (*owner, 0o640)


def test_backups_are_private_and_bounded(folder):
    path = folder / "settings.json"
    versions = []
    for number in range(4):
        versions.append(path.read_bytes())
        install(shared(path, rule(f"rule-{number}")))
    kept = sorted(backups.folder(paths.locate()).iterdir())
    assert [backup.read_bytes() for backup in kept] == [versions[0], versions[-1]]
    ours = Path(paths.locate().installer)
    assert not [each for each in (ours, *ours.rglob("*")) if each.stat().st_mode & 0o077]


def test_the_oldest_backups_go_at_the_limit_of_size_and_first_copies_last(home, monkeypatch):
    monkeypatch.setattr(backups, "MOST_MEGABYTES", 1)
    for name in "abcd":
        (home / name).write_text(f'{{"{name}": "{"x" * 300_000}"}}')

    def change(name, entry):
        dropped = install(shared(home / name, entry), owner=name).dropped_backups
        copies = sorted(backups.folder(paths.locate()).iterdir())
        for copy in copies:
            os.utime(copy, (0, ord(copy.name[0])))
        return dropped, [copy.stem[0] + copy.suffix for copy in copies]

    change("a", rule("one"))
    change("b", rule("one"))
    assert change("b", rule("two")) == (0, ["a.first", "b.first", "b.latest"])
    assert change("c", rule("one")) == (1, ["a.first", "b.first", "c.first"])
    assert change("d", rule("one")) == (1, ["b.first", "c.first", "d.first"])
    uninstall(owner="a")
    assert (home / "a").read_text() == f'{{"a": "{"x" * 300_000}"}}'


def fail_at(monkeypatch, name, error):
    write = writing.change

    def failing(path, *arguments):
        if path.name == name:
            raise error
        write(path, *arguments)

    monkeypatch.setattr(writing, "change", failing)


def test_a_full_disk_is_a_refusal_and_rolls_back(folder, monkeypatch):
    before = snapshot(folder)
    fail_at(monkeypatch, "SKILL.md", OSError(errno.ENOSPC, "No space left on device"))
    (refusal,) = apply.install(paths.locate(), "agent", whole_host(folder)).refusals
    assert (refusal.path.name, refusal.reason) == ("SKILL.md", "no space left on device")
    assert snapshot(folder) == before
    assert receipt.owners(paths.locate()) == []


def test_ctrl_c_rolls_a_removal_back(folder, monkeypatch):
    install(*whole_host(folder))
    (folder / "config.toml").chmod(0o664)
    installed = snapshot(folder)
    fail_at(monkeypatch, "SKILL.md", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        uninstall(*whole_host(folder))
    assert snapshot(folder) == installed
    assert receipt.owners(paths.locate()) == ["agent"]


def while_staging(monkeypatch, path, action):
    """`action` gets the descriptor of the new content of `path`, while that is on its way to the disk."""
    fsync = os.fsync

    def watched(descriptor):
        if any(os.path.samestat(os.fstat(descriptor), each.stat()) for each in path.parent.glob(f".{path.name}.*.tmp")):
            action(descriptor)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watched)


def test_a_write_that_does_not_read_back_is_undone(folder, monkeypatch):
    before = snapshot(folder)
    while_staging(monkeypatch, folder / "config.toml", lambda descriptor: os.ftruncate(descriptor, 20))
    (refusal,) = apply.install(paths.locate(), "agent", whole_host(folder)).refusals
    assert "read back" in refusal.reason
    assert snapshot(folder) == before


def test_what_a_host_without_a_lock_writes_meanwhile_is_not_lost(folder, monkeypatch):
    def host(_):
        (folder / "settings.json").write_text('{"new": 1}')
        (folder / "config.toml").write_text("new = 2")

    while_staging(monkeypatch, folder / "config.toml", host)
    (refusal,) = apply.install(paths.locate(), "agent", whole_host(folder)).refusals
    assert "another program" in refusal.reason
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "settings.json": '{"new": 1}',
        "config.toml": "new = 2",
    }


def test_the_hosts_lock_is_awaited_and_its_write_kept(folder):
    path, lock = folder / "settings.json", folder / "settings.json.lock"
    install(*whole_host(folder))
    lock.mkdir()

    def host():
        path.write_text('{"new": 1}')
        lock.rmdir()

    threading.Timer(0.3, host).start()
    uninstall(*whole_host(folder))
    assert snapshot(folder).keys() == {"settings.json"}
    assert path.read_text() == '{"new": 1}'


def test_a_live_host_lock_is_a_refusal_and_a_stale_one_is_cleared(folder, monkeypatch):
    monkeypatch.setattr(locks, "HOST_DEADLINE_SECONDS", 0.5)
    lock = folder / "settings.json.lock"
    lock.mkdir()
    before = snapshot(folder)
    (refusal,) = apply.install(paths.locate(), "agent", whole_host(folder)).refusals
    assert str(lock) in refusal.reason
    assert snapshot(folder) == before

    os.utime(lock, (time.time() - 60,) * 2)
    install(*whole_host(folder))
    assert not lock.exists()


def test_our_own_lock_has_a_deadline(folder, monkeypatch):
    monkeypatch.setattr(locks, "OUR_DEADLINE_SECONDS", 0.1)
    with locks.installer_lock(paths.locate()):
        (refusal,) = apply.install(paths.locate(), "agent", whole_host(folder)).refusals
    assert "another memstore command" in refusal.reason


def test_installs_at_the_same_time(home):
    owners = ["a", "a", "b", "b", "c", "d"]
    children = [processes.Process(target=install, args=whole_host(home / o), kwargs={"owner": o}) for o in owners]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * len(owners)
    assert receipt.owners(paths.locate()) == ["a", "b", "c", "d"]
    for owner in "abcd":
        uninstall(*whole_host(home / owner), owner=owner)
    assert not [path for path in home.rglob("*") if path.is_file() or path.name in owners]


@pytest.mark.parametrize("damage", ["{", '{"version": 1, "installations": {"agent": 3}}'])
def test_a_damaged_receipt_counts_as_lost(folder, damage):
    install(*whole_host(folder))
    Path(paths.locate().installer, "receipt.json").write_text(damage)
    assert len(uninstall(*whole_host(folder)).changes) == 3


def test_a_newer_receipt_is_not_touched(folder):
    install(*whole_host(folder))
    Path(paths.locate().installer, "receipt.json").write_text(json.dumps({"version": receipt.VERSION + 1}))
    with pytest.raises(MemstoreError, match="newer memstore"):
        uninstall(*whole_host(folder))
