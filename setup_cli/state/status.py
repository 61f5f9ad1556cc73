"""What hooks and the worker last did, kept for doctor."""

from __future__ import annotations

import time

from setup_cli.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.base.paths import Folders

# A conversation's last hook is usually uneventful, and must not hide what went wrong at its prompt.
_WARNING_LIFETIME_SECONDS = 15 * 60


def record_hook(folders: Folders, host: str, event: str, warning: str | None) -> None:
    now = time.time()
    record: dict[str, Any] = {"at": now, "event": event}
    if warning:
        record.update(warning=warning, warned_at=now)
    elif abs(now - (last := last_hook(folders, host)).get("warned_at", 0)) < _WARNING_LIFETIME_SECONDS:
        record = {**last, **record}
    files.write_json(_path(folders, host), record)


def last_hook(folders: Folders, host: str) -> dict[str, Any]:
    return files.read_json(_path(folders, host))


def clear_last_hook(folders: Folders, host: str) -> None:
    files.remove(_path(folders, host))


def clear_warnings(folders: Folders, about: str) -> None:
    """Clear the warnings that name `about`, which has been repaired."""
    for path in files.list_files(folders.in_data("status"), ".json"):
        if about in (record := files.read_json(path)).get("warning", ""):
            files.write_json(path, {"at": record["at"], "event": record["event"]})


def record_worker(folders: Folders, problem: str | None) -> None:
    if problem:
        files.write_json(_path(folders, "worker"), {"at": time.time(), "problem": problem})
    else:
        files.remove(_path(folders, "worker"))


def worker_problem(folders: Folders) -> str | None:
    return files.read_json(_path(folders, "worker")).get("problem")


def _path(folders: Folders, name: str) -> str:
    return folders.in_data("status", f"{name}.json")
