"""The tools for tasks, which only this machine's store has."""

from typing import Any

from setup_cli.base.errors import MemstoreError
from setup_cli.mcp.results import Arguments, Result, result
from setup_cli.memory.frame import Frame, inert
from setup_cli.memory.tasks import naming, record
from setup_cli.service.tasks import Board

_MAX_BYTES = 12_000
_MOST_LEARNED = 30


def list_tasks(board: Board, arguments: Arguments) -> Result:
    frame = Frame(_MAX_BYTES)
    if name := arguments.get("task", "").strip():
        details = board.details(name)
        details["learned"] = details["learned"][-_MOST_LEARNED:]
        frame.add(task_line(details))
        frame.add(inert(details["description"][:2_000]))
        frame.add_section("Summaries:", details["summaries"], max_chars=1_000, share=0.4)
        frame.add_section("Learned, newest first:", details["learned"][::-1], max_chars=400)
        return result(frame.text(), details)
    tasks = [naming.described(task) for task in board.tasks() if task.status != record.DONE]
    shown = [task for task in tasks if frame.add(task_line(task))]
    return result(frame.text() or "No task is open.", {"tasks": shown})


def update_task(board: Board, arguments: Arguments) -> Result:
    name, text, action = arguments.get("task", ""), arguments.get("text", ""), arguments["action"]
    if action != "done" and not name.strip():
        raise MemstoreError(f"`task` is required to {action} one.")
    if action == "add":
        task, remark = board.add(name, text), "Added"
    elif action == "start":
        task, remark = board.start(name)[0], "Started"
    else:
        task, filed = board.finish(name, text)
        remark = f"Filed a summary in {len(filed)} project(s), and finished"
    return result(f"{remark} {naming.slug(task)}.", naming.described(task))


def task_line(task: dict[str, Any]) -> str:
    return inert(f"- ({task['status']} task, id {task['id']}) {task['title']}")
