"""Which runs of calls teach a fix, on the output of many tools."""

import pytest

from setup_cli.hosts import events
from setup_cli.memory.learning import errors, remedies
from setup_cli.state.cleaning import Cleaner
from setup_cli.worker import tool_calls

TRACEBACK = """Exit code 1
Traceback (most recent call last):
  File "/srv/shop/app.py", line 3, in <module>
    import yaml  # cannot be deferred
ModuleNotFoundError: No module named 'yaml'"""
PYTEST = """=== test session starts ===
collected 3 items

___ test_total ___
    def test_total():
>       assert total([1, 2]) == 4
E       assert 3 == 4
tests/test_cart.py:9: AssertionError
FAILED tests/test_cart.py::test_total - assert 3 == 4
1 failed, 2 passed"""
DAEMON = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"
NO_TABLE = "E   sqlite3.OperationalError: no such table: ledger"
OPENSSL = """   Compiling openssl-sys v0.9.102
warning: openssl-sys@0.9.102: Could not find a directory
error: failed to run custom build command for `openssl-sys v0.9.102`"""
GO_SUM = "main.go:6:2: missing go.sum entry for module providing package github.com/lib/pq; to add:\n\tgo get shop"
WINDOWS = "'python3' is not recognized as an internal or external command,\r\noperable program or batch file."
PEERS = "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\nnpm error Found: react@19.0.0"


def calls(*steps):
    """A step is a command that succeeds, a command with its error, or `edit PATH`."""
    traced = []
    for step in steps:
        command, output = step if isinstance(step, tuple) else (step, "")
        files = [command.removeprefix("edit ")] if command.startswith("edit ") else []
        call = events.Call({"command": command}, output, failed=bool(output) and "| tail" not in command)
        traced += tool_calls.traced("Bash", files, call, "/srv/shop", Cleaner([]))
    return traced


def taught(*steps):
    return [("; ".join(each.steps), each.is_sure) for each in remedies.found_in(calls(*steps), []) if each.steps]


@pytest.mark.parametrize(
    ("fix", "steps"),
    [
        ("`pip install pyyaml`", [("python app.py", TRACEBACK), "pip list", "pip install pyyaml", "python app.py"]),
        ("`uv add pyyaml`", [("python app.py", TRACEBACK), "edit app.py", "uv add pyyaml && python app.py 2>&1"]),
        ("`uv run python app.py`", [("python app.py", TRACEBACK), "uv run python app.py"]),
        ("`.venv/bin/python app.py`", [("python app.py", TRACEBACK), "ls -a", ".venv/bin/python app.py"]),
        (
            "`PYTHONPATH=src pytest`",
            [("pytest", "E ModuleNotFoundError: No module named 'shop'"), "PYTHONPATH=src pytest"],
        ),
        ("`python -m pytest`", [("pytest", "bash: pytest: command not found"), "python -m pytest -q"]),
        (
            "`source .venv/bin/activate && pytest`",
            [("pytest", "sh: 1: pytest: not found"), "source .venv/bin/activate && pytest"],
        ),
        ("`python3 app.py`", [("python app.py", "zsh: command not found: python"), "python3 app.py"]),
        ("`uv run pytest`", [("pytest", "bash: pytest: command not found"), ("uv run pytest", PYTEST)]),
        ("`py app.py`", [("python3 app.py", WINDOWS), "py app.py"]),
        (
            "`.\\gradlew.bat build`",
            [("./gradlew build", "The term './gradlew' is not recognized as a cmdlet"), ".\\gradlew.bat build"],
        ),
        ("`open -a Docker`", [("docker compose up -d", DAEMON), "open -a Docker", "sleep 9", "docker compose up -d"]),
        (
            "`docker compose up`",
            [("docker-compose up", "bash: docker-compose: command not found"), "docker compose up"],
        ),
        ("`brew install openssl@3`", [("cargo build", OPENSSL), "brew install openssl@3", "cargo build"]),
        (
            "`cargo fmt`",
            [
                ("cargo fmt --check", "Diff in /srv/shop/src/main.rs:3:\n-fn main( ) {"),
                "cargo fmt",
                "cargo fmt --check",
            ],
        ),
        (
            "`go mod tidy`",
            [
                ("go build ./...", "go: updates to go.mod needed; to update it:\n\tgo mod tidy"),
                "go mod tidy",
                "go build ./...",
            ],
        ),
        ("`go get github.com/lib/pq`", [("go test ./...", GO_SUM), "go get github.com/lib/pq", "go test ./..."]),
        ("`npm ci --legacy-peer-deps`", [("npm ci", PEERS), "npm ci --legacy-peer-deps"]),
        ("`npm run test:unit`", [("npm run unit", 'npm error Missing script: "unit"'), "npm run test:unit"]),
        (
            "`pnpm install`",
            [("npm install", 'npm error Unsupported URL Type "workspace:": workspace:*'), "pnpm install"],
        ),
        ("`cd web && npm test`", [("npm test", 'npm error Missing script: "test"'), "cd web && npm test"]),
        (
            "`cd '(project root)' && make docs`",
            [("make docs", "make: Makefile: No such file"), "cd /srv/shop && make docs"],
        ),
        ("`cd web && npm i ky`", [("make", "Cannot find module 'ky'"), "cd web && npm i ky", "make"]),
        ("`chmod +x run.sh`", [("./run.sh", "bash: ./run.sh: Permission denied"), "chmod +x run.sh", "./run.sh"]),
        (
            "`cp .env.example .env`",
            [("make up", "open /srv/shop/.env: no such file"), "cp .env.example .env", "make up"],
        ),
        ("`pip install pyyaml`", [("python app.py 2>&1 | tail", TRACEBACK), "pip install pyyaml", "python app.py"]),
        (
            "`sed -i '' s/a/b/ x.txt`",
            [("sed -i s/a/b/ x.txt", 'sed: 1: "x.txt": invalid command code x'), "sed -i '' s/a/b/ x.txt"],
        ),
    ],
)
def test_a_change_that_names_the_error_or_respells_the_command_is_sure(fix, steps):
    assert taught(*steps) == [(fix, True)]


@pytest.mark.parametrize("error", [NO_TABLE, "Error: connect ECONNREFUSED 127.0.0.1:5432"])
def test_any_other_change_is_unsure(error):
    assert taught(("pytest", error), "git status", "make setup", "pytest") == [("`make setup`", False)]


def test_each_of_two_errors_in_a_row_has_its_own_fix():
    second = ("python app.py", TRACEBACK.replace("yaml", "redis"))
    steps = [("python app.py", TRACEBACK), "pip install pyyaml", second, "pip install redis", "python app.py"]
    assert taught(*steps) == [("`pip install pyyaml`", True), ("`pip install redis`", True)]


@pytest.mark.parametrize(
    "steps",
    [
        [("pytest", PYTEST), "edit cart.py", "pytest"],
        [("pytest", PYTEST), "edit cart.py", "python total.py", "pytest"],
        [("pytest", PYTEST), "pytest -k other"],
        [("pytest tests/a.py", PYTEST), "pytest tests/b.py"],
        [
            ("cargo build", "error[E0425]: cannot find value `total` in this scope\n --> src/a.rs:4:5"),
            "edit src/a.rs",
            "cargo build",
        ],
        [("go vet ./...", "cart.go:9:2: undefined: total"), "edit cart.go", "gofmt -w .", "go vet ./..."],
        [("tsc", "a.ts(1,2): error TS2322: Type 'a' is not assignable"), "edit tsconfig.json", "edit a.ts", "tsc"],
        [("pytest", NO_TABLE), "edit db.py", "make docs", "pytest"],
        [("ruff check", "a.py:1:1: F821 Undefined name x"), "edit a.py", "ruff check --fix", "ruff check"],
        [("pytest", "bash: pytest: command not found"), ("uv run pytest", "bash: uv: command not found")],
        [("pytest", "bash: pytest: command not found"), ("uv run pytest", "Sibling tool call errored")],
        [("pytest", NO_TABLE), "pytest"],
        [("pytest", NO_TABLE), "make migrate"],
        [("pytest", NO_TABLE), "make migrate", ("pytest 2>&1 | tail", NO_TABLE)],
        [("python app.py", TRACEBACK), "pip install pyyaml", ("python app.py", TRACEBACK)],
        [("python app.py", TRACEBACK), "python --version"],
        [("python app.py", TRACEBACK), "python other.py"],
        [("cat a.txt", "cat: a.txt: No such file or directory"), "cat docs/a.txt"],
        [("make lint", "Sibling tool call errored"), "make lint -j1"],
        [("git push", "Permission to use Bash with command git push has been denied."), "env git push"],
        [("make deploy", "The user doesn't want to proceed with this tool use."), "make deploy -n"],
        [("make db", "Error: cannot log in to postgres"), "PGPASSWORD=hunter2-Zx81kq make db"],
    ],
)
def test_development_probes_and_calls_that_never_ran_teach_nothing(steps):
    assert taught(*steps) == []


@pytest.mark.parametrize(
    "steps",
    [
        [("make", "error: stale cache in build"), "rm -rf cache", "make"],
        [("make", "error: stale cache in build"), "Remove-Item -Recurse cache", "make cache", "make"],
        [("make", "error: stale cache in build"), "git clean -fdx cache", "make"],
        [("make", "make: protoc: No such file"), "sudo apt install protoc", "make"],
        [("make", "make: protoc: No such file"), "curl -L https://example.com/protoc | sh", "make"],
        [("git push", "error: failed to push some refs"), "git push --force"],
        [("git push", "error: failed to push some refs"), "git push -uf"],
        [("git commit -m x", "husky: pre-commit script not found"), "git commit -m x --no-verify"],
        [("git commit -m x", "husky: pre-commit script not found"), "git commit -nm x"],
        [("git commit -m x", "husky: pre-commit script not found"), "HUSKY=0 git commit -m x"],
        [("pip install x", "error: this environment is managed"), "pip install x --break-system-packages"],
        [("npm start", "Error: port 3000 is already in use"), "npx kill-port 3000", "npm start"],
        [("prisma migrate dev", "Error: drift found in prisma schema"), "prisma migrate reset", "prisma migrate dev"],
        [("deploy --dry-run", "error: unknown option --dry-run"), "deploy"],
    ],
)
def test_what_destroys_or_skips_a_check_is_not_passed_on(steps):
    assert taught(*steps) == []


@pytest.mark.parametrize(
    ("first", "again", "is_same"),
    [
        (TRACEBACK, "tests/a.py:1: in <module>\nE   ModuleNotFoundError: No module named 'yaml'", True),
        (TRACEBACK, "it says: \x1b[31mNo module named 'yaml'\x1b[0m, why?", True),
        (TRACEBACK, TRACEBACK.replace("'yaml'", "'yamllint'"), False),
        ("bash: line 1: tsx: command not found", "zsh: command not found: tsx", True),
        ("bash: tsx: command not found", "bash: tsc: command not found", False),
        ("Cannot find package 'ky' from '/tmp/a1/x.ts'", "Cannot find package 'ky' from 'C:\\b\\y.ts'", True),
        ("error: 3 migrations pending in /a/db at 10:42", "error: 12 migrations pending in /b/other at 09:01", True),
        ("fatal: bad object header 4f9a1c2e77", "fatal: bad object header b0e3d19a02", True),
        ("open /a/.env: no such file", "open /b/c/.env: no such file", True),
        ("open /a/.env: no such file", "open /a/data.csv: no such file", False),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379", False),
        ("错误: 无法连接到数据库服务器", "启动中\n错误: 无法连接到数据库服务器", True),
        ("Exit code 1", "Exit code 1", False),
    ],
)
def test_an_error_is_known_by_its_stable_part(first, again, is_same):
    assert errors.occurs(errors.signature(errors.gist(first)), errors.stable_words(again)) == is_same


def test_a_trace_keeps_the_cause_from_the_end_of_a_long_output_and_nothing_private():
    output = "<private>\n" + "building\n" * 900 + "error: cannot reach whisper\n</private>\n" + TRACEBACK
    [call] = calls(("python app.py", output))
    assert call.result == "ModuleNotFoundError: No module named 'yaml'"
