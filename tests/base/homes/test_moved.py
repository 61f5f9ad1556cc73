"""A home folder that is copied, renamed, or gets another machine's dotfiles."""

import json
import shutil
from copy import copy

import pytest

from setup_cli.base import homes
from tests.agent import Agent
from tests.cli.install.machine import install, read, tree, write
from tests.support import User, make_repo

FACT = "The ibis queue is drained nightly"
SETTINGS = '{\n  "model": "opus"\n}\n'


def living_in(home, user):
    moved = copy(user)
    moved.home, moved.program = home, home / user.program.relative_to(user.home)
    moved.env = {name: value.replace(str(user.home), str(home)) for name, value in user.env.items()}
    return moved


def copied(user, where="copy"):
    shutil.copytree(user.home, user.home.parent / "staged", symlinks=True, copy_function=shutil.copy)
    return living_in((user.home.parent / "staged").rename(user.home.parent / where), user)


def renamed(user):
    return living_in(user.home.rename(user.home.with_name("renamed")), user)


def as_the_first_release_wrote_it(user):
    record = read(user.home / homes.RECORD)
    shutil.rmtree(user.home / ".local/state")
    write(user.home / homes.FIRST_RECORD, {name: record[name] for name in ("config", "data", "inode", "created")})
    receipt = user.home.joinpath(record["data"], "installed-hosts/receipt.json")
    if receipt.exists():
        write(receipt, {name: value for name, value in read(receipt).items() if name != "home"} | {"version": 1})


@pytest.fixture(params=[as_the_first_release_wrote_it, lambda user: None], ids=["first format", "current format"])
def age(request):
    return request.param


def found(user, **options):
    return [result["text"] for result in user.json("search", "ibis", **options)["results"]]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["copy", "home/backup"])
def test_nothing_done_in_a_copy_reaches_the_original(user, age, where):
    write(user.home / ".claude/settings.json", SETTINGS)
    (user.home / "notes").mkdir()
    user.run("config", "set", "insights_root", user.home / "notes")
    install(user, "claude", "aider")
    user.run("hooks", "install", "--harness", "codex", "--scope", "project")
    user.run("remember", FACT)
    age(user)
    other = copied(user, where)

    def original():
        return {name: each for name, each in tree(user.home).items() if "backup/" not in name}, tree(user.repo)

    before = original()
    other.run("remember", "The ibis queue has a second reader")
    assert len(found(other)) == 2
    other.run("uninstall", "--purge", "--yes")

    assert original() == before
    assert (other.home / ".claude/settings.json").read_text() == SETTINGS
    assert not list(other.home.rglob("memory.db"))


@pytest.mark.slow
@pytest.mark.parametrize("data", [".local/share", "my data"])
def test_a_renamed_home_keeps_its_memories_its_projects_and_its_receipt(user, age, data):
    user.env["XDG_DATA_HOME"] = str(user.home / data)
    user.repo = make_repo(user.home / "no remote")
    write(user.home / ".claude/settings.json", SETTINGS)
    install(user, "claude")
    user.run("remember", FACT)
    age(user)
    moved = renamed(user)
    moved.repo = moved.home / "no remote"
    del moved.env["XDG_DATA_HOME"]  # As hosts hide it.

    assert found(moved) == [FACT]
    assert FACT in Agent(moved, "claude").ask("When is the ibis queue drained?")
    moved.run("flush")
    assert moved.json("doctor")["ok"]
    moved.run("uninstall", "--yes")
    assert (moved.home / ".claude/settings.json").read_text() == SETTINGS
    assert not user.home.exists()


@pytest.mark.slow
@pytest.mark.parametrize("way", ["a variable then", "a variable still", "a link"])
def test_a_store_outside_the_home_follows_a_rename_and_not_a_copy(user, age, way, tmp_path):
    if way == "a link":
        (tmp_path / "disk").mkdir()
        (user.home / ".local/share").symlink_to(tmp_path / "disk")
    else:
        user.env["XDG_DATA_HOME"] = str(tmp_path / "disk")
    install(user, "claude")
    user.run("remember", FACT)
    if way == "a variable then":
        del user.env["XDG_DATA_HOME"]
    age(user)
    other, before = copied(user), (tree(user.home), tree(tmp_path / "disk"))

    assert found(other) == []
    other.run("remember", "The ibis of the copy")
    assert found(other) == ["The ibis of the copy"]
    assert other.json("doctor")["ok"]
    other.run("uninstall", "--purge", "--yes")

    assert (tree(user.home), tree(tmp_path / "disk")) == before
    assert found(renamed(user)) == [FACT]


@pytest.mark.parametrize(("linked", "exit_code"), [(".claude", 1), (".config/memstore", 0)])
def test_a_copied_link_does_not_lead_uninstall_into_the_original(user, linked, exit_code):
    (user.home / "dotfiles").mkdir()
    (user.home / linked).parent.mkdir(exist_ok=True)
    (user.home / linked).symlink_to(user.home / "dotfiles")
    install(user, "claude")
    user.run("config", "set", "recall", "first")
    other, before = copied(user), tree(user.home)

    screen = other.run("uninstall", "--purge", "--yes", expect=exit_code).stderr

    assert tree(user.home) == before
    assert ("was copied from" in " ".join(screen.split())) == bool(exit_code)


@pytest.mark.slow_cases
@pytest.mark.parametrize("damage", [{"homes": 5}, {"data": None}, {"created": [1]}, {"chosen": "x"}])
def test_a_malformed_record_is_no_record(user, damage):
    user.run("remember", FACT)
    write(user.home / homes.RECORD, read(user.home / homes.RECORD) | damage)
    assert found(user) == [FACT]
    user.run("uninstall", "--purge", "--yes")


@pytest.mark.slow
def test_a_home_that_got_the_record_without_the_store_has_lost_nothing(user):
    install(user, "claude")
    user.run("remember", FACT)
    other = copied(user)
    shutil.rmtree(other.home / ".local/share")
    assert other.json("doctor")["ok"]


@pytest.mark.slow
def test_a_second_memory_stays_apart_in_a_copy_and_once_it_has_gone(user):
    user.run("remember", FACT)
    user.env["MEMSTORE_HOME"] = str(user.home / "work")
    install(user, "claude")
    assert read(user.home / ".claude.json")["mcpServers"]["memstore"]["env"] == {"MEMSTORE_HOME": "~/work"}
    other = copied(user)
    shutil.rmtree(user.home / "work")

    for each in (user, other):
        assert FACT not in Agent(each, "claude").ask("When is the ibis queue drained?")
        assert not list(each.home.glob(".local/share/memstore/queue/*"))
    assert other.json("doctor")["ok"]
    [lost] = (check for check in user.json("doctor", expect=1)["checks"] if check["status"] == "fail")
    assert "has gone" in lost["message"]
    install(user, "claude")
    assert user.json("doctor")["ok"]


def test_a_team_s_folder_is_still_the_team_s(member):
    make_repo(member.home / "work/app")
    path = member.data / "contexts.json"
    write(path, json.loads(path.read_text().replace("example.com/acme", str(member.home / "work"))))
    moved = renamed(member)
    assert member.team.name in moved.run("remember", FACT, cwd=moved.home / "work/app").stderr


@pytest.mark.slow_cases
@pytest.mark.parametrize("has_own_store", [True, False])
def test_another_machine_s_dotfiles_choose_no_store(user, age, tmp_path, has_own_store):
    user.run("remember", "The ibis was on the laptop", env={"XDG_DATA_HOME": str(user.home / "Library")})
    age(user)
    desktop = User(tmp_path / "desktop", user.repo)
    desktop.home.mkdir()
    if has_own_store:
        desktop.run("remember", FACT)
    shutil.copytree(user.home / ".config", desktop.home / ".config", dirs_exist_ok=True)

    desktop.run("remember", FACT)

    assert found(desktop) == [FACT]
    assert (desktop.home / ".local/share/memstore/memory.db").exists()
    assert found(user) == ["The ibis was on the laptop"]


def test_the_first_format_is_replaced_where_nothing_has_moved(user, tmp_path):
    user.run("remember", FACT, env={"XDG_DATA_HOME": str(tmp_path / "disk/.local/share")})
    as_the_first_release_wrote_it(user)

    user.run("remember", "Deploys go through staging")

    assert found(user) == [FACT]
    assert not (user.home / homes.FIRST_RECORD).exists()
