"""The samples, as they are and as people save them."""

import re
from datetime import date

import pytest

from setup_cli.addons.memento.reports import lint
from setup_cli.addons.memento.vault import artifacts, stated_artifacts
from setup_cli.addons.memento.vault.table import Table
from setup_cli.base import dates
from tests.addons.memento.support import SAMPLES, row, surveyed, vault

# Artifacts read, the rules broken, and the rules broken under --ci. A warning is in lower case.
EXPECTED = {
    "project": (6, "", ""),
    "seed-lax": (1, "", "R2"),
    "seed-both": (1, "", ""),
    "violations": (6, "R1 R2 R3 R4 R5 R6", "R1 R2 R3 R4 R5 R6"),
    "malformed": (3, "r7 r7 r7", "R7 R7 R7"),
    "pipes": (3, "R1 R1", "R1 R1"),
    "lenient": (4, "R4 R8 R9 R10 R12 R1", "R4 R8 R9 R10 R12 R1"),
    "date-trap": (2, "", ""),
    "other-columns": (1, "r13", "r13"),
    "no-number-column": (1, "r13", "r13"),
    "wrong-heading": (1, "r13 R1", "r13 R1"),
}


def dated(spelling):
    return lambda text: re.sub(
        r"20\d\d-(0\d|1[0-2])-\d\d", lambda iso: f"{date.fromisoformat(iso[0]):{spelling}}", text
    )


SAVED = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no last line end": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    **{f"dash {d!r}": lambda text, d=d: text.replace(" — ", d) for d in (" - ", " -- ", " – ", "—", "--", "\xa0—\xa0")},
    **{
        spelling: dated(spelling)
        for spelling in (
            *("%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d", "%Y–%m–%d"),
            *("%Y-%m-%dT09:30:00Z", "%A, %B %d, %Y", "%Y-%m-%d 09:30"),
        )
    },
}


def rules(root, *, strict=False):
    found = [v for place in lint.report(surveyed(root), strict=strict)["violations"] for v in place["violations"]]
    return " ".join(v["rule"] if v["severity"] == "error" else v["rule"].lower() for v in found)


def text_of(sample):
    return next((SAMPLES / sample).rglob("_context.md")).read_text(encoding="utf-8")


def test_every_sample_has_an_expectation():
    assert sorted(path.name for path in SAMPLES.iterdir()) == sorted(EXPECTED)


@pytest.mark.parametrize("saved", SAVED)
def test_a_sample_reads_the_same_however_it_is_saved(tmp_path, saved):
    for sample, expected in EXPECTED.items():
        text = SAVED[saved](text_of(sample))
        (tmp_path / "_context.md").write_bytes(text.encode())

        read = [artifact for _, artifact in Table(text).entries]

        assert (len(read), rules(tmp_path), rules(tmp_path, strict=True)) == expected, sample
        assert read == [artifact for _, artifact in Table(text_of(sample)).entries], sample


def test_columns_are_mapped_by_name():
    [(_, typed)], [(_, graded)] = (Table(text_of(name)).entries for name in ("other-columns", "no-number-column"))

    assert typed.text == graded.text == "[D] Use integer cents — invalidates if We need fractions of a cent"
    assert (typed.priority, graded.priority, graded.day) == ("critical", "settled", date(2026, 4, 1))


def test_a_pipe_that_splits_a_row_costs_it_nothing():
    conclusions = [(found.conclusion, found.priority) for _, found in Table(text_of("pipes")).entries]

    assert conclusions[:2] == [("Escaped pipe, no span: a | b", "settled"), ("Nested span a | b here", "settled")]


@pytest.mark.parametrize(
    ("spelled", "cause"),
    [
        ("01/02/2026", "could be 2026-01-02 or 2026-02-01"),
        ("2026-02-30", "not a day"),
        ("31 June 2026", "not a day"),
        ("Q3 2026", "not a whole date"),
    ],
)
@pytest.mark.parametrize("is_expiry", [False, True])
def test_an_unclear_date_is_named(tmp_path, spelled, cause, is_expiry):
    text = "[D] One — invalidates if two"
    vault(tmp_path, row(1, f"{text} — expires: {spelled}") if is_expiry else row(1, text, day=spelled))

    [place] = lint.report(surveyed(tmp_path), strict=False)["violations"]

    assert (place["line"], place["violations"][0]["rule"]) == (5, "R9")
    assert cause in place["violations"][0]["message"]
    assert cause in surveyed(tmp_path).problems()[0]


@pytest.mark.parametrize("spelled", ["13/02/2026", "2/13/2026", "13th of Feb. 2026", "2026年2月13日", "2026-2-13"])
def test_a_date_with_one_reading(spelled):
    assert dates.first_in(spelled) == date(2026, 2, 13)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (text_of("other-columns").replace("Active Reasoning Artifacts", "Memory").encode(), "R12"),
        (b"## Active Reasoning Artifacts\n\n- [D] In a list - invalidates if moved\n", "R12"),
        (text_of("seed-both").encode("utf-16"), "R12"),
        (b"", "r13"),
        (text_of("seed-both").encode() + b"| | | | |\n\n```\n| 1 | `[D] An example` | x | y |\n```\n", ""),
    ],
)
def test_nothing_is_skipped_silently(tmp_path, content, expected):
    (tmp_path / "_context.md").write_bytes(content)

    assert rules(tmp_path) == expected


@pytest.mark.parametrize(
    ("padding", "times", "limit"), [("\n", 2_001, "2,000 lines"), ("x", 300_001, "300,000"), ("x", 2_000_001, "2 MB")]
)
def test_a_file_past_a_limit_is_refused(tmp_path, padding, times, limit):
    (tmp_path / "_context.md").write_text(text_of("seed-both") + padding * times, encoding="utf-8")

    assert rules(tmp_path) == "R12"
    assert limit in surveyed(tmp_path).problems()[0]


@pytest.mark.parametrize(("count", "expected"), [(24, ""), (25, "R11")])
def test_the_cap_is_checked(tmp_path, count, expected):
    vault(tmp_path, *(row(n, f"[D] Choice {n} — invalidates if it breaks") for n in range(count)))

    assert rules(tmp_path) == expected


@pytest.mark.parametrize(
    ("said", "priority"),
    [
        ("[D] Use cents — invalidates if we need less", ""),
        ("- `[D] Use cents - invalidates if we need less [critical] [2026-03-01]`", "critical"),
        ("1. **[D]** Use `cents` -- **invalidates if** we need less (volatile)", "volatile"),
        ("Recorded: `[D] Use cents – invalidates if we need less` [noise], as agreed.", "noise"),
        ("That settles it. [D] Use cents, invalidates if we need less — priority: critical.", "critical"),
        ("> [D] Use cents—invalidates if we need less (confidence: low, impact: high)", "volatile"),
    ],
)
def test_a_statement_in_any_dress(said, priority):
    [found] = stated_artifacts.stated_in(f"Some words.\n\n{said}\nMore words.")

    assert (found.text, found.priority) == ("[D] Use cents — invalidates if we need less", priority)


@pytest.mark.parametrize(
    "said",
    [
        "[D] <conclusion> — invalidates if <trigger> [critical]",
        "[D] &lt;decision&gt; — invalidates if &lt;trigger&gt;",
        "`[D] X — invalidates if Y`",
        "[D] ... — invalidates if ...",
        "```\n[D] Use cents — invalidates if we need less\n```",
        "Write it like this: `[D] Use cents — invalidates if we need less`",
        "For example:\n\n- [D] Use cents — invalidates if we need less",
        "I followed the [D] Use cents — invalidates if we need less rule.",
        "| 1 | `[D] Use cents — invalidates if we need less` | critical | 2026-03-01 |",
        "[I] 12:00:01 Server started\n[E] 12:00:02 Bad prefix: /api",
    ],
)
def test_what_is_no_statement(said):
    assert stated_artifacts.stated_in(said) == []


def test_priority_comes_from_confidence_and_impact():
    grades = [("high", "high"), ("low", "high"), ("high", "low"), ("low", "low"), ("medium", "medium")]

    assert [artifacts.priority_for(*g) for g in grades] == ["critical", "volatile", "settled", "noise", "settled"]
