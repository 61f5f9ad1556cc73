"""The commands, run in this process."""

import json
import os
import re
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from setup_cli.addons.memento import files_holding
from setup_cli.addons.memento.vault import stated_artifacts
from setup_cli.addons.memento.vault.decisions import Decisions
from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError, UsageError
from setup_cli.cli.app import app
from setup_cli.cli.memory import import_memento
from setup_cli.cli.memory.vault import app as vault_app
from setup_cli.hosts import slash_commands
from setup_cli.memory import episodes
from tests.addons.memento.support import SAMPLES, contents, copy_of_project, held, row, vault
from tests.agent import Agent, stored, texts
from tests.support import make_repo

CENTS = "[D] Use cents — invalidates if we need less"


@pytest.fixture
def run(user, monkeypatch):
    monkeypatch.chdir(user.repo)
    monkeypatch.delenv("MEMENTO_VAULT_ROOT", raising=False)
    return lambda *words, stdin=None: CliRunner().invoke(app, list(map(str, words)), stdin, catch_exceptions=False)


def test_init_add_and_search(user, run):
    run("vault", "init")
    made = contents(user.repo)
    run("vault", "init")
    assert contents(user.repo) == made

    added = [
        run("vault", "add", "[D] Use cents -- invalidates if we need less", "--confidence", "high", "--impact", "low"),
        run(
            "vault", "add", "Totals were off", "--fix", "round once, with password=hunter2x9", "--priority", "volatile"
        ),
        run("vault", "add", "Add a queue", "--activates-when", "we shard", "--expires", "1 March 2099"),
        run("vault", "add", "[D] use CENTS - dies if we need LESS"),
    ]

    assert [result.stdout for result in added] == ["#1\n", "#2\n", "#3\n", "#1\n"]
    assert run("vault", "lint", "--ci").exit_code == 0
    assert b"hunter2x9" not in b"".join(contents(user.repo).values())
    [found] = json.loads(run("search", "cents", "--json").stdout)["results"]
    assert (found["text"], found["kind"], found["source"]) == (CENTS, "decision", "memento/_context.md")
    assert "[S] Add a queue — Activation: activates when we shard — expires: 2099-03-01" in texts(user)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Use cents"], "--type"),
        (["[D] Use cents"], "--invalidates-if"),
        (["[D] <conclusion> — invalidates if <trigger>"], "template"),
        ([CENTS, "--priority", "urgent"], "not a priority"),
        ([CENTS, "--impact", "high"], "both"),
        ([CENTS, "--expires", "01/02/2030"], "ambiguous"),
        ([CENTS, "--expires", "soon"], "takes a date"),
    ],
)
def test_add_refuses(user, run, arguments, cause):
    vault(user.repo)

    with pytest.raises(UsageError, match=cause):
        run("vault", "add", *arguments)

    assert held(user.repo) == {}


def test_a_reopened_decision_outlives_the_row_that_it_replaces(user, run):
    folder = vault(user.repo, *(row(n, f"[D] Old {n} — invalidates if it breaks") for n in range(1, 23)))
    run("vault", "add", CENTS, "--priority", "critical")

    again = run("vault", "add", "[D] Use cents — invalidates if we sell in yen", "--priority", "critical")
    assert (again.stdout, "set 23 superseded" in again.stderr) == ("#24\n", True)
    run("vault", "set", "23", "superseded")
    run("vault", "add", "[D] One more — invalidates if two")

    assert list(held(user.repo))[-3:] == [22, 24, 25]
    file = Decisions(folder).files["Decisions/Use cents.md"]
    assert (file.status, file.artifact.trigger, file.numbers) == ("active", "we sell in yen", (23, 24))
    assert "we need less` | superseded |" in file.text


def test_the_slash_commands_name_real_commands_and_state_no_artifact():
    prompts = [file.content.decode() for file in slash_commands.as_markdown(Path(), "$ARGUMENTS")]
    commands = get_command(vault_app).commands

    named = re.findall(r"`memstore vault (\w+)([^`]*)`", "".join(prompts))

    assert {"init", "add", "set", "lint", "decay", "audit", "stats"} <= {name for name, _ in named} <= set(commands)
    for name, rest in named:
        assert set(re.findall(r"--[\w-]+", rest)) <= {flag for option in commands[name].params for flag in option.opts}
    assert [found for prompt in prompts for found in stated_artifacts.stated_in(prompt)] == []


def test_add_reads_stdin_as_text(user, run):
    vault(user.repo)
    given = "\ufeff1. `[D] Quote $(it) and 'é' -\r\n   invalidates if a | b`\r\n".encode()

    assert run("vault", "add", "-", "--confidence", "medium", "--impact", "high", stdin=given).stdout == "#1\n"

    written = "| 1 | `[D] Quote $(it) and 'é' — invalidates if a \\| b` | volatile |"
    assert written in (user.repo / "_context.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("given", "cause"),
    [(b"", "empty"), (b"\xff", "UTF-8"), (b"x" * 10**6, "limit"), (f"{CENTS}\n- {CENTS}", "one artifact at a time")],
    ids=["empty", "not text", "long", "two"],
)
def test_add_refuses_stdin(user, run, given, cause):
    vault(user.repo)

    with pytest.raises(MemstoreError, match=cause):
        run("vault", "add", "-", stdin=given)

    assert held(user.repo) == {}


def test_the_files_that_hold_a_forgotten_text_are_found(user, run):
    folder = copy_of_project(user.repo).path
    (folder / "Decisions" / "Why.md").write_text("We chose queues for their order.\n\npassword=hunter2x9\n")
    run("vault", "add", "[S] Shard - activates when big", "--priority", "critical")

    def holding(text):
        memory = episodes.statement(text, str(user.repo), source="test")
        return sorted(edit.name for edit in files_holding.edits_for(paths.locate(), [memory]))

    assert holding("Asked: Now? Answer: [S] Shard -- activates when big") == ["Decisions/Shard.md", "_context.md"]
    assert holding(next(text for text in texts(user) if "queues" in text)) == ["Decisions/Why.md"]
    assert holding("added timing to the renderer") == ["Sessions/SESSION_LOG.md"]
    assert holding("Shard") == holding("Deploys go through staging") == []


def test_lints_exit_codes_and_json(user):
    assert user.run("vault", "lint", SAMPLES / "malformed").stdout.endswith("0 violations, 3 warnings.\n")
    user.run("vault", "lint", "nowhere", expect=2)

    report = user.json("vault", "lint", SAMPLES / "violations", "--ci", expect=1)

    assert (report["vault_root"], report["artifact_count"]) == (str(SAMPLES / "violations"), 6)
    violation = {"rule": "R1", "message": '[D] needs "invalidates if ...".', "severity": "error"}
    where = {"file": "_context.md", "line": 5, "number": "1", "type": "D", "summary": "Use cents"}
    assert report["violations"][0] == {**where, "violations": [violation]}


def test_commands_need_no_data_folder(user, run, monkeypatch):
    copy_of_project(user.repo)
    (user.home / "file").touch()
    monkeypatch.setenv("MEMSTORE_HOME", str(user.home / "file" / "below"))

    for command in (["lint"], ["decay"], ["stats"], ["audit"], ["add", CENTS], ["set", "8", "superseded"]):
        assert run("vault", *command).exit_code == 0

    assert held(user.repo / "memento")[8] == "Use cents"


def test_a_learned_error_falls_to_noise_only_when_asked(user, run):
    error = row(1, "[E] Totals off — root cause: float sums — fix: integer cents")
    unrelated = row(3, "[E] Slow mail — fix: batch it")
    folder = vault(user.repo, error, row(2, "[I] Money needs integer cents — invalidates if never"), unrelated)
    before = folder.read("_context.md")

    [learned] = json.loads(run("vault", "decay", "--json").stdout)["learned_errors"]
    assert (learned["number"], learned["insight"], folder.read("_context.md")) == (1, 2, before)

    run("vault", "decay", "--apply")
    assert folder.read("_context.md") == before.replace("settled", "noise", 1)


def test_the_environment_directs_no_write(user, run, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMENTO_VAULT_ROOT", str(vault(tmp_path / "outside").path))

    with pytest.raises(UsageError, match="as PATH"):
        run("vault", "decay", "--apply")
    with pytest.raises(MemstoreError, match="no vault"):
        run("vault", "add", CENTS)


def test_evicted_rows_stay_searchable_and_forgotten_ones_stay_forgotten(user, run):
    rows = [row(n, f"[D] Choice number{n} stands — invalidates if it breaks") for n in range(1, 27)]
    vault(user.repo, *rows)
    run("vault", "approve")
    run("forget", next(found["id"] for found in stored(user) if "number1 " in found["text"]), "--yes")

    run("vault", "evict")

    sources = {found["text"].split()[2]: found["source"] for found in stored(user)}
    assert len(stored(user)) == len(sources) == 25
    assert "number1" not in sources
    assert (sources["number2"], sources["number3"]) == ("Decisions/Choice number2 stands.md", "_context.md")


def test_a_vault_outside_the_project_must_be_named(user, run, tmp_path):
    outside = vault(tmp_path / "outside").path
    (user.repo / ".memento").mkdir()
    (user.repo / ".memento" / "config.yaml").write_bytes(b'\xef\xbb\xbfmemory_path: "../outside" # ours\r\n')
    before = contents(outside)

    for command in (["init"], ["approve"], ["add", CENTS], ["lint"]):
        with pytest.raises(MemstoreError, match="outside"):
            run("vault", *command)
    assert contents(outside) == before

    run("vault", "approve", "--yes")
    run("vault", "add", CENTS)
    assert held(outside) == {1: "Use cents"}


def test_init_with_a_path_makes_the_project_find_it(user, run):
    run("vault", "init", "~/notes/my #1")
    run("vault", "add", CENTS)

    assert held(user.home / "notes" / "my #1") == {1: "Use cents"}
    assert stored(user)[0]["source"] == "~/notes/my #1/_context.md"


def test_import_and_the_hooks_index_do_not_double_each_other(user, run):
    copy_of_project(user.repo)
    before = contents(user.repo)

    assert "Imported 9 memories." in run("import", "memento").stderr
    first = stored(user)
    Agent(user, "claude").start()
    assert "Nothing new" in run("import", "memento", user.repo / "memento").stderr

    assert stored(user) == first
    assert "Open Questions:\n- [ ] Who owns credit notes?" in texts(user)
    assert [found["source"] for found in first if found["kind"] == "superseded"] == [
        "memento/Decisions/Store amounts as floats.md"
    ]
    assert contents(user.repo) == before


def test_a_shared_vault_goes_to_its_projects_and_says_what_it_could_not_read(user, run, tmp_path):
    shared, other = tmp_path / "shared", make_repo(tmp_path / "checkout")
    for name in ("Projects/repo", "Projects/billing", "Projects/unknown", "Knowledge", "Personal"):
        vault(shared / name, row(1, f"[I] About {name} — invalidates if it changes"), row(2, "[X] Odd"))
    billing = shared / "Projects/billing/_context.md"
    billing.write_text(f'---\nrepo_path: "{other}"\n---\n{billing.read_text()}')
    (shared / "Personal/_context.md").write_bytes(b"\xff\xfe")

    done = user.run("import", "memento", shared, expect=1)

    assert "Personal/_context.md is not UTF-8" in done.stderr
    assert "Knowledge/_context.md:6: The row has no [D]" in done.stderr
    assert {found["text"].split()[2]: found["project"] for found in stored(user)} == {
        "Projects/repo": str(user.repo),
        "Projects/billing": str(other),
        "Projects/unknown": "(folder) unknown",
        "Knowledge": "(general)",
    }
    assert json.loads(run("vault", "stats", shared, "--json").stdout)["artifacts"] == 4

    assert len(user.json("search", "unknown", cwd=make_repo(tmp_path / "unknown"))["results"]) == 1

    run("import", "memento", shared / "Projects/unknown", "--project", ".")
    assert [found["project"] for found in stored(user) if "unknown" in found["text"]] == [str(user.repo)]


def test_setup_offers_a_vault_until_it_is_imported(user, run, capsys, monkeypatch):
    import_memento.offer(paths.locate(), may_ask=False)
    assert capsys.readouterr().err == ""
    monkeypatch.setenv("MEMENTO_VAULT_ROOT", os.fspath(SAMPLES / "project"))

    import_memento.offer(paths.locate(), may_ask=False)
    [line] = capsys.readouterr().err.splitlines()
    assert "6 artifacts: `memstore import memento " in line
    assert stored(user) == []

    monkeypatch.setattr(import_memento, "confirm", lambda *_, default: default)
    import_memento.offer(paths.locate(), may_ask=True)
    assert len(stored(user)) == 9
    capsys.readouterr()
    import_memento.offer(paths.locate(), may_ask=False)
    assert capsys.readouterr().err == ""
