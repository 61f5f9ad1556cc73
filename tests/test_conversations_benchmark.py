"""benchmarks/conversations.py, on a made-up project."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[1] / "benchmarks" / "conversations.py"
RULE = "From now on, always use pnpm instead of npm."
FINDING = "The invoice exporter rounds each ledger line before summing, so totals drift by a cent in large batches."


def turn(prompt, answer="Done.", calls=()):
    return {"prompt": prompt, "answer": answer, "files": [], "calls": list(calls)}


def run(tmp_path, conversations, **labels):
    data = tmp_path / "shop.json.gz"
    project = {"conversations": [{"turns": turns} for turns in conversations], "labels": labels}
    data.write_bytes(gzip.compress(json.dumps(project).encode()))
    command = [sys.executable, BENCHMARK, data, "--out", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    titles, *_, total = ([cell.strip() for cell in line.split("|")] for line in done.stdout.splitlines())
    return done, dict(zip(titles, total, strict=True))


@pytest.mark.slow
def test_it_counts_what_was_told_and_names_the_targets_that_were_missed(tmp_path):
    conversations = [
        [turn("Why do the totals of the invoice exporter drift by a cent?", FINDING), turn(RULE)],
        [turn("Stop the invoice exporter totals from drifting by a cent"), turn("thanks")],
    ]
    recall = [{"at": [1, 0], "helps": [[0, 0]]}, {"at": [1, 1], "helps": []}]
    rules = [{"sentence": RULE, "explicit": True}, {"sentence": "Nobody said this.", "explicit": True}]
    done, figures = run(tmp_path, conversations, recall=recall, rules=rules)
    assert figures["In view"] == figures["Silent"] == figures["Kept rules that are labelled"] == "1/1 (1.00)"
    assert figures["Plain rules heard"] == "1/2 (0.50)"
    assert (done.returncode, done.stderr) == (1, "Targets missed: Plain rules heard\n")
    assert FINDING in (tmp_path / "out" / "shop.txt").read_text().partition("[1] START")[2]


@pytest.mark.slow
def test_a_fix_counts_once_its_words_were_offered(tmp_path):
    def calls(*commands):
        error = "sqlc-gen-kiwi: program not found"
        return [{"command": each, "output": "" if at else error, "failed": not at} for at, each in enumerate(commands)]

    first = calls("make queries", "go install ./tools/sqlc-gen-kiwi", "make queries", "make docs")
    conversations = [[turn("Regenerate the queries", calls=first)], [turn("Add a field", calls=calls("make all"))]]
    fixes = [{"at": [1, 0, 0], "earlier": [0, 0], "fix": fix} for fix in ("first go install it", "try make docs")]
    _, figures = run(tmp_path, conversations, fixes=fixes)
    assert figures["Distinct fixes told"] == "1/2 (0.50)"
    assert figures["Offered fixes with no label"] == "0/1 (0.00)"
