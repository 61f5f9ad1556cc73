"""The files at the location: what they show, and what happens when they are late, copied, altered or newer."""

import shutil
from unittest import mock

import pytest

from setup_cli.addons.sync import exchange, sealing, sending, status
from setup_cli.base.errors import MemstoreError
from tests.addons.sync.machines import KEY, Machine, plaintext, settle
from tests.support import contents

NOTE = "The billing service listens on port 7001"


def ending(machine, suffix):
    return [path for path in machine.files() if path.suffix == suffix]


def problems(machine):
    return status.refusals(machine.sync().status)


def ids(machine):
    return {path.name.partition("-")[0] for path in machine.files()}


def test_nothing_can_be_read_without_the_key(laptop, place):
    laptop.remember(NOTE, "example.com/secret-project")
    laptop.sync()
    everything = b"".join(bytes(path) + content for path, content in contents(place).items())
    for words in ("billing", "secret-project"):
        assert words in plaintext(place)
        assert words.encode() not in everything


def test_a_sync_only_adds_to_the_log_and_one_with_nothing_new_writes_nothing(laptop, desktop):
    laptop.remember(NOTE)
    settle(laptop, desktop)
    before = contents(laptop.folder)
    assert (laptop.sync().sent, desktop.sync().received, contents(laptop.folder)) == (0, 0, before)

    laptop.remember("Another note")
    laptop.sync()

    assert {path.suffix for path, _ in before.items() - contents(laptop.folder).items()} == {".head"}


def test_many_small_files_become_one(laptop, desktop):
    for number in range(sending.MOST_SMALL_FILES + 2):
        laptop.remember(f"Note number {number}")
        laptop.sync()
    assert len(laptop.files()) == 3
    desktop.sync()
    assert desktop.dump() == laptop.dump()


@pytest.mark.parametrize("suffix", [".log", ".head"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: b"",
        lambda whole: whole[:9],
        lambda whole: whole[:-1],
        lambda whole: whole[:60].ljust(len(whole), b"\0"),
    ],
    ids=["empty", "in its header", "a byte short", "not filled"],
)
def test_a_half_copied_file_is_waited_for(laptop, desktop, suffix, spoil):
    laptop.remember(NOTE)
    laptop.sync()
    [path] = ending(laptop, suffix)
    path.write_bytes(spoil(whole := path.read_bytes()))

    [_, theirs] = desktop.sync().status["machines"]
    assert (theirs["is_waited_for"], theirs["problem"], desktop.texts()) == (True, None, [])

    path.write_bytes(whole)
    desktop.sync()
    assert desktop.texts() == [NOTE]


@pytest.mark.parametrize(
    "mark", [" (Desk's conflicted copy 2026-03-01)", ".sync-conflict-20260301-101500-ABCDEF1", " 2", "-DESKTOP-4F2"]
)
def test_a_conflicted_copy_is_read_and_goes_when_its_words_are_forgotten(laptop, desktop, place, mark):
    key = laptop.remember(NOTE)
    laptop.sync()
    for path in laptop.files():
        path.with_stem(path.stem + mark).write_bytes(path.read_bytes())
        path.write_bytes(b"")
    (stranger := place / "memstore-sync" / ".DS_Store").write_bytes(b"Finder")
    assert (problems(desktop), desktop.texts()) == ([], [NOTE])

    laptop.forget(key)
    laptop.sync()

    assert stranger.read_bytes() == b"Finder"
    stranger.unlink()
    assert "billing" not in plaintext(place)


@pytest.mark.parametrize("suffix", [".log", ".head"])
@pytest.mark.parametrize("at", [0, 20, 70, -1])
def test_an_altered_file_is_refused_and_its_writer_replaces_it(laptop, desktop, suffix, at):
    laptop.remember(NOTE)
    laptop.sync()
    [path] = ending(laptop, suffix)
    content = bytearray(path.read_bytes())
    content[at] = ord("1") if content[at] == ord("0") else ord("0")
    path.write_bytes(content)

    [problem] = problems(desktop)
    assert "altered" in problem
    assert path.name in problem
    assert desktop.texts() == []

    laptop.sync()
    assert (problems(desktop), desktop.texts()) == ([], [NOTE])


def test_one_file_cannot_stand_in_for_another():
    with pytest.raises(sealing.Altered):
        KEY.open("second", KEY.seal("first", "[]"))


def test_a_newer_format_is_left_alone_while_the_others_go_on(laptop, desktop, third):
    desktop.remember("From the future")
    with mock.patch.object(sealing, "FORMAT", 2):
        desktop.sync()
    newer = contents(desktop.folder)
    third.remember(NOTE)
    third.sync()

    [problem] = problems(laptop)

    assert "newer format" in problem
    assert "memstore upgrade" in problem
    assert laptop.texts() == [NOTE]
    assert newer.items() <= contents(desktop.folder).items()


def test_a_folder_that_is_away_is_not_made_again_and_nothing_is_lost(laptop, desktop, place):
    laptop.sync()
    away = place.rename(place.with_name("away"))
    laptop.remember(NOTE)
    with pytest.raises(MemstoreError, match="is not there"):
        laptop.sync()
    assert not place.exists()
    assert status.load(laptop.folders)["notice"] is None

    away.rename(place)
    settle(laptop, desktop)
    assert desktop.texts() == [NOTE]


def test_lost_files_are_written_again(laptop, desktop):
    laptop.remember(NOTE)
    laptop.sync()
    for path in laptop.files():
        path.unlink()
    settle(laptop, desktop)
    assert desktop.texts() == [NOTE]


@pytest.mark.parametrize("is_a_disk_image", [False, True])
def test_a_copied_home_writes_under_an_id_of_its_own(laptop, desktop, tmp_path, monkeypatch, is_a_disk_image):
    if is_a_disk_image:
        monkeypatch.setattr(exchange, "mark_of", lambda folders: 1)
    laptop.remember(NOTE)
    laptop.sync()
    copy = laptop.copied_to(tmp_path / "copy")
    laptop.remember("Said on the original")
    copy.remember("Said on the copy")
    if is_a_disk_image:
        laptop.sync()
    originals = contents(laptop.folder)

    copy.sync()

    assert originals.items() <= contents(laptop.folder).items()
    assert len(ids(copy)) == 2
    settle(laptop, copy, desktop)
    assert laptop.texts() == copy.texts() == desktop.texts() == ["Said on the copy", "Said on the original", NOTE]
    assert plaintext(laptop.folder).count("billing") == 1


def test_a_lost_store_gets_everything_back(laptop, desktop):
    laptop.remember(NOTE)
    settle(laptop, desktop)
    for path in (laptop.home / "data").glob("memory.db*"):
        path.unlink()
    settle(laptop, desktop)
    assert laptop.texts() == desktop.texts() == [NOTE]


def test_another_machine_takes_over_the_log_of_one_that_leaves(laptop, desktop, tmp_path):
    laptop.remember(NOTE)
    laptop.sync(is_leaving=True)
    desktop.sync()
    assert len(ids(desktop)) == 1
    shutil.rmtree(laptop.home)

    (later := Machine(tmp_path / "later", desktop.folder).join()).sync()

    assert later.texts() == [NOTE]


def test_a_sync_that_runs_out_of_time_goes_on_next_time(laptop, desktop):
    laptop.remember(NOTE)
    assert "ran out of time" in laptop.sync(seconds=-1).status["problem"]
    assert laptop.sync().status["problem"] is None
    desktop.sync()
    assert desktop.texts() == [NOTE]


@pytest.mark.parametrize("given", ["{}\r\n", "\ufeff {}", '"{}"'])
def test_a_key_may_come_as_people_paste_it(given):
    assert sealing.Key.parse(given.format(KEY.text)).id == sealing.Key.parse(KEY.text.upper()).id == KEY.id
