"""Numbers that name things."""

import pytest

from setup_cli.memory import episodes
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import Viewer
from setup_cli.memory.search.terms import Terms, is_number

NAMES = [
    *("task 14", "Task 014.", "Task #14", "task#014", "#014", "(#14)", "PR 14", "issue #14", "PROJ-14", "PROJ-014"),
    *("tasks/014-add-export.md", "0014_add_export.py", "task-14", "task_014", "task14", "T014", "pull request 14"),
    *(
        "example.com/a/b/pull/14",
        "No. 14",
        "№14",
        "任务14",
        "继续任务 014",
        "第14个任务",
        "14号任务",
        "タスク１４を続けて",
    ),
    *("tarea 14", "tâche 14", "Aufgabe 14", "task 14: 3 tests fail", "task 14, 3 tests fail"),
]
OTHERS = [
    *("14 tests", "14. Add the export", "step 14", "line 14", "main.py:14", "main.py#L14", "Python 3.14", "v1.014"),
    *("at 09:05", "2026-01-05", "05/01/2026", "05 May", "0.014", "1,014", "I hit this bug 14 times", "UTF-8", "3f014a"),
    *("color: #333", "#000000", "&#014;", "SHA-256", "Finish the task. 14 tests fail", "the task\n14. Export", "014px"),
    *("there are no 14 tests", "问题14个", "5月14号", "node-14", "# 14 ways", "task 14%", "CS0014", "E0014"),
]


@pytest.mark.parametrize("text", NAMES)
def test_a_number_that_names_something(text):
    terms = Terms(text)
    assert list(terms.numbers) == ["14"]
    assert [meaning for word, meaning in terms.words.items() if is_number(word)] == [1]


@pytest.mark.parametrize("text", OTHERS)
def test_other_numbers_name_nothing(text):
    assert not Terms(text).numbers
    assert not any(map(is_number, Terms(text).indexed()))


def test_a_list_of_names():
    assert list(Terms("Tasks 12, 14 and 15 need 3 reviews").numbers) == ["12", "14", "15"]


def test_a_number_finds_its_own_task(engine_database):
    engine = Engine(engine_database, Viewer())
    texts = ["Task 014 is the exporter", "#014 needs a review", "Task 12 is the importer", "14 tests are slow"]
    engine.put([episodes.statement(text, "p", source="test") for text in texts])
    assert [each["text"] for each in engine.search("task 14", ["p"], 5)] == texts[:3]
    assert {each["text"] for each in engine.search("14", ["p"], 5)} == {*texts} - {texts[2]}
