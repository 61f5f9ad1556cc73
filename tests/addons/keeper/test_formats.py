"""memory-keeper's files, as it writes them and as people save them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.addons.keeper import layout, marked, records, tree
from setup_cli.addons.keeper.records import Entry, Problem, Task
from setup_cli.base import dates
from setup_cli.base.errors import MemstoreError
from setup_cli.base.lines import lines_of
from setup_cli.memory.tasks import naming
from tests.addons.keeper.conftest import ID, SAMPLE, STORE, texts
from tests.fuzzing import fuzz

AT = "2026-03-02T09:15:00.000Z"


def tidy(text):
    return "\n".join(line.rstrip() for line in lines_of(text)).strip()


def written(lines, into=""):
    return marked.revised(into, STORE, {ID: lines}, lambda *_: False)


def test_the_sample():
    found = tree.read(SAMPLE / "insights")
    assert found.problems == []
    webhook, *others = found.entries["billing-api/insights.md"]
    assert webhook == Entry(
        "Webhook retries arrive unordered\nThe provider may deliver `paid` before `created`.\n"
        "- **Why**: each event has its own retry queue",
        AT,
        {"type": "insight", "cwd": "/home/dev/billing-api"},
    )
    assert [entry.tags for entry in others] == [{"repo": "billing-api"}, {"from task": "round-tax-per-line"}, {}]
    assert others[-1].text.startswith("Invoice numbering scheme\n### Sequence\n")
    assert found.summaries == {
        "billing-api/_summary.md": ["Invoices are immutable once sent. Amounts are integer cents."]
    }
    assert [(task.title, task.status, task.repos, task.description) for task in found.tasks] == [
        ("Drop the v1 export", "pending", ["billing-api"], "remove the CSV endpoint"),
        ("Round tax per line", "done", ["billing-api"], "match the accountant's totals"),
        ("Split PDF rendering (phase 2)", "active", ["billing-api"], "Move rendering out of the request path."),
    ]


RESAVES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text.lstrip(),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "stars": lambda text: text.replace("- **Status**:", "* **status:**"),
    "dotted": lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3.\2.\1", text),
    "named month": lambda text: re.sub(r"2026-03-(\d\d)", r"March \1, 2026", text),
    **{dash: lambda text, dash=dash: text.replace(" — ", dash) for dash in (" - ", " -- ", " – ", "—", "-", " − ")},
}


@pytest.mark.parametrize("resave", RESAVES)
def test_a_resaved_sample_reads_the_same(desk, resave):
    clean = tree.read(desk.with_sample().root)
    for name in desk.files():
        desk.write(name, RESAVES[resave](desk.read(name)))
    assert tree.read(desk.root) == clean


@pytest.mark.parametrize(
    "date",
    ["2026/3/2 9:15", "2026-03-02T09:15:00Z", "2026-03-02T10:15+01:00", "Mon, 2 Mar 2026 09:15", "2026–03–02 9:15 AM"],
)
def test_other_spellings_of_a_date(date):
    assert list(records.entries(f"## Topic — {date}")) == [Entry("Topic", AT)]


@pytest.mark.parametrize(
    ("date", "cause"),
    [
        ("03/02/2026 09:15", "could be 2026-02-03 or 2026-03-02"),
        ("2026-02-31", "not a day of the calendar"),
        ("2 März 2026 09:15", "not a date"),
        ("2026-03-02 09:15 CET", "time zone CET"),
    ],
)
def test_a_doubtful_date_is_named_and_the_next_entry_is_read(date, cause):
    problem, entry = records.entries(f"\n## One — {date}\nbody\n## Two — 2026-03-02 09:15")
    assert (problem.line, cause in problem.message, entry) == (2, True, Entry("Two", AT))


@pytest.mark.parametrize("remark", [" (revised)", ", revised", "."])
def test_words_after_the_date_are_part_of_the_topic(remark):
    assert list(records.entries(f"## Topic — 2026-03-02 09:15{remark}")) == [Entry(f"Topic{remark}", AT)]


def test_a_summary_loses_its_title_and_no_comment_in_its_code():
    assert records.paragraphs("# api\n\n```\n# as root\nmake\n```\n") == ["```\n# as root\nmake\n```"]


def test_code_is_not_a_heading_and_an_open_fence_hides_no_entry():
    one, two = records.entries("## One — 2026-03-02\n```\n## comment\n\n## Two — 2026-03-02 09:15")
    assert (one.text, two.text) == ("One\n```\n## comment", "Two")


@pytest.mark.parametrize(("title", "slug"), [(".NET upgrade!", "net-upgrade"), ("Новая задача", "новая-задача")])
def test_a_slug_has_no_stray_dash_and_is_in_any_script(title, slug):
    assert naming.slug_of(title) == slug


@fuzz(100)
@given(texts)
def test_any_text_is_read_or_reported(text):
    for record in (*records.entries(text), *records.tasks(text)):
        assert 1 <= record.line <= len(lines_of(text))
        assert record.message if isinstance(record, Problem) else getattr(record, "text", None) or record.title
    assert all(map(str.strip, records.paragraphs(text)))
    assert re.fullmatch(r"[^\W_][\w. -]*", layout.folder_name(text))
    try:
        assert len(dates.parse_time(text)) == len(AT)
    except MemstoreError as error:
        assert "YYYY-MM-DD" in str(error)


@fuzz(100)
@given(texts.map(tidy).filter(bool))
def test_what_is_written_is_read_back(text):
    entry = Entry(text, AT, {"type": "note", "repo": "app"}, ID)
    assert list(records.entries(written(records.entry_lines(entry)))) == [entry]
    task = Task("A title", text, "active", ["app", "web"], AT, mark=ID)
    assert list(records.tasks(written(records.task_lines(task)))) == [task]


@fuzz(100)
@given(texts.filter(lambda text: "<!--" not in text), texts.map(tidy).filter(bool))
def test_adding_and_removing_an_entry_leaves_a_file_as_it_was(theirs, ours):
    theirs += "\n"
    both = written(records.entry_lines(Entry(ours, AT)), into=theirs)
    assert both.startswith(theirs)
    assert marked.revised(both, STORE, {}, lambda *_: True) == theirs


@fuzz(100)
@given(
    texts.map(tidy).filter(bool), texts.map(tidy).filter(bool), st.lists(st.tuples(st.integers(0, 9), st.booleans()))
)
def test_whatever_a_person_adds_or_changes_outlives_an_update_and_a_removal(first, second, edits):
    lines = lines_of(written(records.entry_lines(Entry(first, AT))))
    for number, (at, replaces) in enumerate(edits):
        at = min(at, len(lines) - 1)
        lines[at : at + (replaces and at < len(lines) - 1)] = [f"Mine {number}\n"]
    theirs = [line for line in lines if line.startswith("Mine ")]
    updated = written(records.entry_lines(Entry(second, AT)), into="".join(lines))
    for text in (updated, marked.revised(updated, STORE, {}, lambda *_: True)):
        assert [line for line in lines_of(text) if line.startswith("Mine ")] == theirs
