"""Whole-process CPU of what an agent waits for, as a ratio to `python -c pass`.

docs/contributing/benchmarks.md has the method.
"""

import argparse
import copy
import json
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

import notes
import years
from installation import HOOK, WARM_UP_ROUNDS, Case, Installation
from years import MARKER, QUESTION

from setup_cli.base import projects
from setup_cli.memory import episodes, stores
from setup_cli.memory.learning import known_fixes

MOST_GROWTH = 1.3
SMALL = 10_000
# No hook can do without these, so this is what Python itself costs one.
_LEAST_A_HOOK_DOES = "import gc, os; gc.disable(); import json, sqlite3, threading; os._exit(0)"
_UNRELATED = "Translate the sidebar greeting into Portuguese."
_ASKED = "Why does the invoice exporter drop the last row of each ledger?"
_ANSWER = "The invoice exporter's pager stops one row early, at offset zq40417. I moved its bound by one."
MOST_HOOK_MEGABYTES = 25
FIXES = 300


def cases(installation):
    """Each with its target, if it has one."""

    def case(name, arguments, make_input, expected):
        def is_right(reply):
            return expected in reply if expected else "additionalContext" not in reply

        return Case(name, installation, [installation.program, *arguments], make_input, is_right)

    def python(name, code):
        return Case(name, installation, [installation.python, "-c", code], str, "".__eq__)

    def event(name, **fields):
        return partial(installation.in_new_conversation, name, **fields)

    def prompt(text):
        return event("UserPromptSubmit", prompt=text)

    start = partial(installation.payload, "SessionStart", source="startup")
    tool_call = event("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response={"stdout": "src"})
    unrelated = prompt(_UNRELATED)
    among_fixes = partial(with_fixes(installation).in_new_conversation, "UserPromptSubmit", prompt=_UNRELATED)
    return [
        (python("`python -c pass`", "pass"), None),
        (python("Importing `json`, `sqlite3` and `threading`", _LEAST_A_HOOK_DOES), None),
        (case("Hook at the start of a conversation", HOOK, start, "Recent conversations"), None),
        (case("Hook after a tool call", HOOK, tool_call, None), 2.2),
        (case("Prompt that recalls nothing", HOOK, unrelated, None), 3.0),
        (case(f"The same, in a project with {FIXES} fixes", HOOK, among_fixes, None), None),
        (case("Prompt with recall", HOOK, prompt(QUESTION), MARKER), 3.0),
        (
            case("Recall of a turn", HOOK, prompt("The invoice exporter drops a row again."), "zq40417"),
            None,
        ),
        (case("After 400 common words", HOOK, prompt(f"{notes.common_words(400)}. {QUESTION}"), MARKER), 3.9),
        (case("`memstore mcp` to its `tools/list` reply", ["mcp"], handshake, "search_memory"), 2.5),
        (case("`memstore --version`", ["--version"], str, "memstore "), 2),
        (case("`memstore --help`", ["--help"], str, "doctor"), 15),
        (case("`memstore search`", ["search", QUESTION], str, MARKER), 15),
    ]


def with_fixes(installation):
    """The same home, in a project that has learned as many fixes as a hook reads."""
    other = copy.copy(installation)
    other.repo = installation.repo.with_name("projects") / "p1"
    name = projects.at(other.folders, str(other.repo)).name
    errors = (f"ImportError: cannot import name 'name{number}' from 'app'" for number in range(FIXES))
    texts = [known_fixes.write("pytest -q", error, ["ran `uv sync`"]) for error in errors]
    with stores.local(other.folders) as store:
        store.put([episodes.new(episodes.stable_id(text), text, "fix", name, source="claude") for text in texts])
    return other


def handshake():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def fill(installation, turns):
    """The last turn comes through the hooks and the worker, which leaves the index as it is in use."""
    years.fill_home(installation.folders, installation.repo, turns)
    for name, fields in (("UserPromptSubmit", {"prompt": _ASKED}), ("Stop", {"last_assistant_message": _ANSWER})):
        installation.run(*HOOK, input=installation.payload(name, "last", **fields).encode(), capture_output=True)
    installation.run("flush", capture_output=True)


def measure(case):
    case.measure()
    if "start" in case.name:
        case.installation.wait_for_the_worker()
    case.installation.empty_the_queue()


def report(rows, turns):
    """Print the table, and return the targets that were missed."""
    baseline, fastest_baseline, missed = rows[0][1].cpu, rows[0][1].least_cpu, []
    print(f"| Process | Target | {SMALL:,} turns | {turns:,} | Growth | Fastest run | Peak MB |")
    print("|---" * 7 + "|")
    for small, large, target in rows:
        ratio, growth, peak = large.cpu / baseline, large.cpu / small.cpu, large.peak_megabytes()
        fastest = large.least_cpu / fastest_baseline
        figures = f"{small.cpu / baseline:.2f}x | {ratio:.2f}x | {growth:.2f}x | {fastest:.2f}x | {peak:.0f}"
        print(f"| {large.name} | {f'{target}x' if target else ''} | {figures} |")
        is_over_a_hooks_limits = HOOK[0] in large.argv and (growth > MOST_GROWTH or peak > MOST_HOOK_MEGABYTES)
        if is_over_a_hooks_limits or (target and ratio > target):
            missed.append(large.name)
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1_000_000, help="in the larger store; a million fill 4 GB")
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    if options.turns < SMALL or options.runs < 1:
        parser.error(f"--turns must be at least {SMALL}, and --runs at least 1")
    with tempfile.TemporaryDirectory() as folder:
        large = Installation(Path(folder))
        small = large.with_another_store("small")
        fill(small, SMALL)
        fill(large, options.turns)
        rows = [(few, many, target) for (few, _), (many, target) in zip(cases(small), cases(large), strict=True)]
        for _ in range(WARM_UP_ROUNDS + options.runs):
            for few, many, _ in rows:
                measure(few)
                measure(many)
        print(f"\nPython {platform.python_version()}: {rows[0][1].cpu * 1000:.1f} ms, median of {options.runs} runs\n")
        missed = report(rows, options.turns)
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
