import hashlib
import json
import os
import pty
import shutil
import signal
import subprocess

import pytest

from setup_cli.install.program import script
from tests.agent import EVENT_SAMPLES, EVENTS, HOSTS, Agent, context_of
from tests.support import git, make_repo

SHELLS = [
    ("sh",),
    *(pytest.param(shell, marks=pytest.mark.real, id=shell[0]) for shell in [("dash",), ("bash",), ("busybox", "sh")]),
]
SHA256 = "0" * 64


@pytest.mark.parametrize("shell", SHELLS)
def test_only_the_whole_script_does_anything(person, shell):
    text = script.plain().rstrip()
    start = text.index("\n{\n") + 2
    for end in [*range(start, len(text), 97), *range(len(text) - 30, len(text))]:
        person.pipe("--yes", text=text[:end], shell=shell, expect=2)
    assert not any(person.home.iterdir())

    assert "['setup', '--org', 'a b']" in person.pipe("--org", "a b", text=text, shell=shell, MEMSTORE_EXTRAS="server")
    assert person.version() == "1.0"


def test_answers_come_from_the_terminal_while_the_script_is_piped(person):
    ours, theirs = pty.openpty()
    os.write(ours, b"typed\n")
    done = subprocess.run(
        ["sh"],
        input=script.served("https://memstore.test", "unused"),
        env=person.env | {"MEMSTORE_SOURCE": str(person.source)},
        capture_output=True,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: os.close(os.open(os.ttyname(theirs), os.O_RDWR)),
    )
    os.close(ours)
    os.close(theirs)
    assert done.stdout == "['setup', 'https://memstore.test'] answer: typed\n", done.stderr


def test_with_no_terminal_and_no_arguments_it_says_how_to_finish(person):
    command = person.pipe().splitlines()[-1]
    assert subprocess.check_output(["sh", "-c", command], input="", text=True).startswith("['setup']")


def test_the_program_alone(person):
    assert "setup" not in person.pipe("--yes", MEMSTORE_NO_SETUP="1")
    assert person.version() == "1.0"


@pytest.mark.parametrize(
    ("env", "advice"),
    [
        ({"MEMSTORE_SOURCE": None}, "nothing to install from"),
        ({"MEMSTORE_SOURCE": "memstore"}, "no checkout or wheel"),
        ({"MEMSTORE_SOURCE": "memstore-cli==1.0"}, "no checkout or wheel"),
        ({"MEMSTORE_SOURCE": "https://memstore.test/m.whl"}, "needs its SHA-256"),
        ({"MEMSTORE_SOURCE": "https://memstore.test/m.whl#sha256=abc"}, "needs its SHA-256"),
        ({"MEMSTORE_SOURCE": f"http://memstore.test/m.whl#sha256={SHA256}"}, "https://"),
        ({"MEMSTORE_SOURCE": f"http://127.0.0.1.memstore.test/m.whl#sha256={SHA256}"}, "https://"),
        ({"MEMSTORE_SOURCE": f"http://localhost:1@memstore.test/m.whl#sha256={SHA256}"}, "https://"),
        ({"MEMSTORE_SOURCE": "git://memstore.test/m.git"}, "https://"),
        ({"MEMSTORE_SOURCE": "git+http://memstore.test/m.git"}, "https://"),
        ({"MEMSTORE_SOURCE": "https://memstore.test/m.git@main", "MEMSTORE_VERSION": "1"}, "Leave one"),
        ({"MEMSTORE_SHA256": SHA256}, "Only a wheel"),
        ({"MEMSTORE_EXTRAS": "server] @ x"}, "MEMSTORE_EXTRAS takes names"),
        ({"MEMSTORE_INSTALL_DIR": "a\nb"}, "line break"),
    ],
)
def test_refusals_write_nothing(person, env, advice):
    # Nothing could be fetched even if a refusal were missing.
    for tool in ("curl", "git", "uv"):
        (person.tools / tool).unlink()
    person.add_tool("git", "#!/bin/sh\nexit 1\n")
    assert advice in person.pipe(expect=1, **env)
    assert not any(person.home.iterdir())


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("https://git.test/acme/memstore", "git+https://git.test/acme/memstore"),
        ("git+ssh://git@git.test/memstore.git@v1", "git+ssh://git@git.test/memstore.git@v1"),
        ("git@git.test:acme/memstore.git", "git+ssh://git@git.test/acme/memstore.git"),
    ],
)
def test_git_urls(person, source, address):
    person.pipe(MEMSTORE_SOURCE=source)
    assert person.asked_for() == f"memstore-cli @ {address}"


@pytest.mark.parametrize(("version", "revision"), [("1.0", "v1.0"), ("main", "main")])
def test_a_version_of_a_git_url(person, tmp_path, version, revision):
    repo = make_repo(tmp_path / "repo")
    git(repo, "commit", "--allow-empty", "-m", "First")
    git(repo, "tag", "v1.0")
    person.pipe(MEMSTORE_SOURCE=repo.as_uri(), MEMSTORE_VERSION=version)
    assert person.asked_for() == f"memstore-cli @ git+{repo.as_uri()}@{revision}"


@pytest.mark.slow
def test_a_second_run_remembers_the_source_the_extras_and_the_folder(person):
    person.pipe(MEMSTORE_SOURCE="../check out", MEMSTORE_EXTRAS="server", MEMSTORE_INSTALL_DIR="~/my bin/")
    first = person.asked_for()
    person.link = person.home / "my bin/memstore"
    person.link.unlink()
    person.release("2.0")

    person.pipe(MEMSTORE_SOURCE=None)
    assert person.asked_for() == first
    assert first.startswith("memstore-cli[server] @ file:///")
    assert person.version() == "2.0"
    assert not (person.home / ".local/bin").exists()

    person.pipe(MEMSTORE_EXTRAS="")
    assert person.asked_for().startswith("memstore-cli @ ")


@pytest.mark.slow_cases
@pytest.mark.parametrize(
    ("env", "code", "exit_code", "said"),
    [
        ({"TEST_FAULT": "python"}, "", 1, "needs Python 3.11"),
        ({"TEST_FAULT": "resolve"}, "", 1, "The install failed"),
        ({"TEST_FAULT": "TERM"}, "", 130, ""),
        ({}, "import something_missing", 1, "The install failed"),
        ({"MEMSTORE_VERSION": "3.0"}, "", 1, "holds memstore 2.0"),
        ({"MEMSTORE_EXTRAS": "sever"}, "", 1, "no extra named sever"),
    ],
)
def test_a_failed_upgrade_leaves_the_old_version(person, env, code, exit_code, said):
    person.pipe(MEMSTORE_VERSION="v1.0")
    before = person.environments()
    person.release("2.0", code)

    assert said in person.pipe(expect=exit_code, **env)
    assert person.version() == "1.0"
    assert person.environments() == before


def test_only_environments_that_nothing_needs_are_removed(person):
    person.pipe()
    [in_use] = person.environments()
    with subprocess.Popen([person.link, "setup"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL):
        person.pipe()
        [previous] = person.environments() - {in_use}
        person.pipe(TEST_FAULT="KILL", expect=-signal.SIGKILL)
        assert person.version() == "1.0"
        being_filled = person.root / f"env.{os.getpid()}.abcdef"
        being_filled.mkdir()
        person.pipe()
    assert person.environments() == {in_use, previous, being_filled, (person.root / "current").resolve()}


@pytest.mark.parametrize("has_curl", [True, False])
def test_a_download_is_checked(person, live_server, has_curl):
    if not has_curl:
        (person.tools / "curl").unlink()
    text = live_server.get("/install.sh").text
    url, _, sha256 = text.partition("served_wheel='")[2].partition("'")[0].partition("#sha256=")

    assert "not the expected one" in person.pipe(MEMSTORE_SOURCE=url, MEMSTORE_SHA256=SHA256, expect=1)
    assert "could not be downloaded" in person.pipe(MEMSTORE_SOURCE=f"{url}.whl#sha256={sha256}", expect=1)
    assert not (person.home / "asked-for").exists()

    assert f"['setup', '{live_server.url}', '--yes']" in person.pipe("--yes", text=text, MEMSTORE_SOURCE=None)
    [kept] = person.root.glob("current/*.whl")
    assert hashlib.sha256(kept.read_bytes()).hexdigest() == sha256


def test_path_and_shadowing(person, tmp_path):
    advice = person.pipe(MEMSTORE_NO_SETUP="1").partition("is not on your PATH")[2].splitlines()[-1]
    found = subprocess.check_output(["sh", "-c", f"{advice}; command -v memstore"], text=True)
    assert found.strip() == str(person.link)

    (tmp_path / "alias").symlink_to(person.link.parent)
    path = f"{person.tools}:{tmp_path}/alias"
    assert "PATH" not in person.pipe(PATH=path)

    shutil.copy(person.tools / "uv", person.tools / "memstore")
    assert f"runs {person.tools}/memstore, which shadows" in person.pipe(PATH=path)


def test_a_strangers_file_is_left_alone(person):
    person.link.parent.mkdir(parents=True)
    person.link.write_text("theirs")

    assert "Move it away" in person.pipe(expect=1)
    assert person.link.read_text() == "theirs"
    assert not person.root.exists()


@pytest.mark.parametrize(
    ("python", "advice"),
    [
        ("echo 3.9; exit 1", "needs Python 3.11 or newer"),
        ('case "$*" in *ensurepip*) exit 1 ;; *) echo 3.12 ;; esac', "apt install python3.12-venv"),
    ],
)
def test_says_what_to_install(person, python, advice):
    (person.tools / "uv").unlink()
    person.add_tool("python3", f"#!/bin/sh\n{python}\n")

    assert advice in person.pipe(expect=1)
    assert not person.root.exists()


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ("sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.31.1', (3, 31, 1)", "has SQLite 3.31.1"),
        ("sqlite3.connect = lambda _: Mock(execute=lambda _: [('ENABLE_FTS4',)])", "has a SQLite without FTS5"),
    ],
)
def test_a_sqlite_that_cannot_hold_a_store_is_named(person, fault, named):
    (person.tools / "uv").unlink()
    prelude = f"import sqlite3; from unittest.mock import Mock; {fault}"
    person.add_tool("python3", f'#!/bin/sh\nexec "$TEST_PYTHON" "$1" "$2" "{prelude}\n$3"\n')

    screen = person.pipe(expect=1)

    assert named in screen
    assert "uv python install" in screen
    assert not person.root.exists()


def test_other_things_in_the_program_folder_are_left_alone(person):
    folder = person.home / "opt"
    theirs = [folder / "env.prod.backup/pyvenv.cfg", folder / "env.local.sample", folder / "env.99999999.backup/notes"]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("theirs")
    (folder / "current").symlink_to("releases/7")

    assert "Move it away" in person.pipe(MEMSTORE_PROGRAM_DIR=str(folder), expect=1)
    assert os.readlink(folder / "current") == "releases/7"

    (folder / "current").unlink()
    person.pipe(MEMSTORE_PROGRAM_DIR=str(folder))
    assert person.version() == "1.0"
    assert [path.read_text() for path in theirs] == ["theirs"] * 3


@pytest.mark.slow_cases
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("host", HOSTS)
def test_without_its_python_a_hook_says_so_once(person, user, host, shell):
    person.pipe()
    (person.root / "current/bin/python").unlink()
    agent = Agent(user, host)

    def reply(event):
        name = EVENT_SAMPLES[host][EVENTS.index(event)]
        command = [*shell, person.link, "hook", "--harness", host, *(["--event", name] if host == "copilot" else [])]
        payload = json.dumps(agent.payload(name))
        return json.loads(subprocess.check_output(command, input=payload, text=True, stderr=subprocess.STDOUT))

    assert reply("tool") == reply("stop") == {}
    replies = [reply(event) for event in ("start", "prompt") * 2]

    [told] = filter(None, (each.get("systemMessage") or context_of(each) for each in replies))
    assert "run `memstore upgrade`" in told
    assert host != "cursor" or replies[1]["continue"] is replies[3]["continue"] is True


@pytest.mark.slow
def test_a_copied_home_runs_and_upgrades_its_own_program(person, tmp_path):
    person.pipe(MEMSTORE_INSTALL_DIR="~/bin")
    original, person.link = person.home / "bin/memstore", tmp_path / "copy/bin/memstore"
    shutil.copytree(person.home, tmp_path / "copy", symlinks=True)
    [main] = tmp_path.glob("copy/.local/share/memstore-cli/env.*/lib/*/site-packages/setup_cli/main.py")
    main.write_text(main.read_text().replace("1.0", "1.0.1"))
    assert person.version() == "1.0.1"

    person.release("2.0")
    person.pipe(HOME=str(tmp_path / "copy"))

    assert person.version() == "2.0"
    assert subprocess.check_output([original, "--version"], text=True) == "memstore 1.0\n"
