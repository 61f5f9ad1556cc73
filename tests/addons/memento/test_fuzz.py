"""Whatever a file holds, reading it never fails, and an edit changes only its own lines."""

from dataclasses import replace
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from setup_cli.addons.memento.reports import lint
from setup_cli.addons.memento.vault import artifacts, stated_artifacts, survey
from setup_cli.addons.memento.vault.folder import Folder
from setup_cli.addons.memento.vault.table import HEADER, HEADING, Table
from setup_cli.base.lines import lines_of
from tests.addons.memento.support import TODAY, decision, row
from tests.fuzzing import fuzz

PIECES = [
    "|",
    " | ",
    "`",
    "\\|",
    "[D] ",
    "[S] ",
    "[E] ",
    " — ",
    "invalidates if ",
    "fix: ",
    "expires: ",
    "[noise]",
    "7",
]
PIECES += ["settled", "2026-04-01", "1/2/26", "31 Feb 2026", "---", "<!--", "-->", "**", "(", ")", "word", "\u2028"]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)
LINES = [HEADING, "\n".join(HEADER), *HEADER, "", "## Other", "#### Sub", "```", "Artifact | Date", "--- | ---"]
LINES += [row(3, "[D] Old — invalidates if new"), "| Priority | Date | Artifact | # | Notes |\n|-|-|-|-|-|"]


@st.composite
def files(draw):
    start = draw(st.sampled_from([[], [HEADING], [HEADING, "", *HEADER]]))
    lines = start + draw(st.lists(st.sampled_from(LINES) | noise | noise.map("| {} |".format), max_size=10))
    text = "\n".join(lines).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return draw(st.sampled_from(["", "\ufeff"])) + text + draw(st.sampled_from(["", "\n"]))


@fuzz(120)
@given(files())
def test_reading_never_fails(text):
    vault = survey.Survey(Path(), [])
    vault.contexts = [survey.Context(Folder("."), "_context.md", Table(text), "")]

    assert "".join(lines_of(text)) == text
    assert lint.report(vault, strict=True)["artifact_count"] <= len(lines_of(text))
    assert all(found.trigger for found in stated_artifacts.stated_in(text))


@fuzz(120)
@given(files())
def test_adding_inserts_one_row_and_evicting_takes_only_its_own(text):
    table, new = Table(text), replace(decision("Brand new"), day=TODAY)
    if table.obstacle:
        return

    edited = Table(table.with_row(99, new))

    [added] = [row for row, found in edited.entries if found == new and row.number == 99]
    assert [row.cells for row in edited.rows if row is not added] == [row.cells for row in table.rows]
    cut = next((i for i, pair in enumerate(zip(text, edited.text, strict=False)) if pair[0] != pair[1]), len(text))
    assert edited.text.startswith(text[:cut]) and edited.text.endswith(text[cut:])
    lines = lines_of(edited.text)
    for leaving in edited.rows:
        assert edited.without([leaving]) == "".join(lines[: leaving.index] + lines[leaving.index + 1 :])


@fuzz(120)
@given(st.sampled_from("DIES"), noise)
def test_any_text_stays_in_its_cell(kind, words):
    stated = artifacts.parse(f"[{kind}] Keep {words} so — {artifacts.CLAUSES[kind]} it {words} ends")

    [row] = Table(Table(HEADING).with_row(1, replace(stated, priority="critical", day=TODAY))).rows

    assert (row.number, row.artifact.key, row.artifact.priority, row.artifact.day) == (1, stated.key, "critical", TODAY)
    assert not (row.malformed or row.cut_to)
