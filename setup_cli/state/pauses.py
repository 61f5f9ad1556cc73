"""When capture was paused, and where. Past pauses are kept, so that a transcript read later honours them."""

from __future__ import annotations

from setup_cli.base import clock, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    from setup_cli.base.paths import Folders

    class Pause(TypedDict):
        # None for every project.
        project: str | None
        start: str
        end: str | None


class Pauses:
    def __init__(self, folders: Folders) -> None:
        self._path = folders.in_data("pauses.json")
        self._pauses: list[Pause] = files.read_json(self._path).get("pauses", [])

    def active(self) -> list[str | None]:
        return [pause["project"] for pause in self._pauses if pause["end"] is None]

    def is_paused(self, project_names: Sequence[str]) -> bool:
        return any(project is None or project in project_names for project in self.active())

    def cover(self, project_names: Sequence[str], moment: str) -> bool:
        return self.touch(project_names, moment, moment)

    def touch(self, project_names: Sequence[str], first: str, last: str) -> bool:
        """Whether capture was paused at any time from `first` to `last`."""
        return any(
            pause["project"] in (None, *project_names) and pause["start"] <= last and first < (pause["end"] or "9999")
            for pause in self._pauses
        )

    def start(self, project: str | None) -> None:
        if project not in self.active():
            self._pauses.append({"project": project, "start": clock.now(), "end": None})
            self._save()

    def end(self, projects: Sequence[str | None]) -> list[str | None]:
        """Returns those of `projects` that were paused."""
        ended = [pause for pause in self._pauses if pause["end"] is None and pause["project"] in projects]
        for pause in ended:
            pause["end"] = clock.now()
        if ended:
            self._save()
        return [pause["project"] for pause in ended]

    def copy(self, project: str, into: str, *, is_abandoned: bool) -> None:
        """Copy pauses to a checkout's new name. `is_abandoned` ends the old ones, which nobody could resume."""
        theirs = [pause for pause in self._pauses if pause["project"] == project]
        copies: list[Pause] = [{**pause, "project": into} for pause in theirs]
        self._pauses += [pause for pause in copies if pause not in self._pauses]
        if theirs:
            self._save()
        if is_abandoned:
            self.end([project])

    def _save(self) -> None:
        files.write_json(self._path, {"version": 1, "pauses": self._pauses}, durable=True)
