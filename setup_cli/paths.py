"""Where memstore keeps its own files.

Hosts strip XDG_* from some children, so the folders are resolved once and recorded at a path that depends
on the home folder alone. Hooks, the bridge and the terminal all read that record. It names the home folder too,
so that a copied or renamed one finds its own files.
"""

from __future__ import annotations

import os

from setup_cli import files, homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOME_VARIABLE = "MEMSTORE_HOME"
RECORD_VERSION = 2


class Folders:
    def __init__(
        self, config: str, data: str, *, chosen_by_variable: bool = False, move: homes.Move | None = None
    ) -> None:
        self.config = config
        self.data = data
        self.chosen_by_variable = chosen_by_variable
        # For the paths in memstore's other files.
        self.move = move or homes.Move()

    def in_data(self, *names: str) -> str:
        return os.path.join(self.data, *names)

    @property
    def config_file(self) -> str:
        return os.path.join(self.config, "config.toml")

    @property
    def database(self) -> str:
        return self.in_data("memory.db")

    @property
    def digest(self) -> str:
        """The general memories as text, for a host that can only be given a file to read."""
        return self.in_data("general-memories.md")

    @property
    def has_memories(self) -> str:
        """An empty file that exists while the store holds anything, for those who cannot afford to open that."""
        return self.in_data("has-memories")

    @property
    def has_tasks(self) -> str:
        """Likewise, while it holds a task."""
        return self.in_data("has-tasks")

    @property
    def server_database(self) -> str:
        """A team's, where this machine runs its server."""
        return self.in_data("server.db")

    @property
    def record(self) -> str:
        """The file which says that these folders are the user's choice."""
        return self.in_data("folders.json") if self.chosen_by_variable else _in_home(homes.RECORD)

    def beside_record(self, name: str) -> str:
        """For a file that should outlast the data folder."""
        return os.path.join(os.path.dirname(self.record), name)


def locate(*, started_by_host: bool = False) -> Folders:
    """Find the folders without writing anything.

    A repository can set the environment of a host's children. There, MEMSTORE_HOME cannot lead away from an
    existing installation unless the user has already used that folder from a terminal.
    """
    recorded = _default_record()
    if variable := os.environ.get(HOME_VARIABLE):
        chosen = _chosen(os.path.abspath(os.path.expanduser(variable)))
        if not (started_by_host and recorded) or _is_its_own(files.read_json(chosen.record), chosen):
            return chosen
    if not recorded:
        return _defaults()
    move = homes.Move(recorded["homes"])
    if recorded["homes"][0] == homes.current():
        return Folders(recorded["config"], recorded["data"], move=move)

    config, data, defaults = move.path(recorded["config"]), move.path(recorded["data"]), _defaults()
    if move.is_at_home(data) and not os.path.isdir(data):  # Only the record came along, from another machine.
        return defaults
    if move.left_an_original():
        config = config if move.is_at_home(config) else defaults.config
        data = data if move.is_at_home(data) else defaults.data
    return Folders(config, data, move=move)


def prepare(folders: Folders) -> None:
    """Create the folders and record the choice. Call it before the first write."""
    home, record = homes.current(), files.read_json(folders.record)
    if _is_its_own(record, folders) and record.get("homes", [])[:1] == [home]:
        return
    wanted = (folders.data, folders.config, os.path.dirname(folders.record))
    created = {parent for folder in wanted for parent in _missing_folders(folder)}.union(created_folders(folders))
    files.make_private_folder(folders.data)
    record = {
        "version": RECORD_VERSION,
        "homes": list(dict.fromkeys([home, os.path.realpath(home), *folders.move.former])),
        "config": folders.config,
        "data": folders.data,
        "inode": os.stat(folders.data).st_ino,
        "created": sorted(created),
    }
    files.write_json(folders.record, record, durable=True)
    try:
        files.make_private_folder(folders.config)
        if not folders.chosen_by_variable:
            files.remove(_in_home(homes.FIRST_RECORD))
    except OSError:
        pass  # Generated dotfiles can be read-only, and nothing has to be written there.


def created_folders(folders: Folders) -> list[str]:
    """The folders that did not exist before memstore needed them, deepest first."""
    record = files.read_json(folders.record) if folders.chosen_by_variable else _default_record()
    return sorted(map(folders.move.path, record.get("created", ())), reverse=True)


def records(folders: Folders) -> list[str]:
    """The record, and the one of the first format that it has yet to replace."""
    return [folders.record, *([] if folders.chosen_by_variable else [_in_home(homes.FIRST_RECORD)])]


def _chosen(folder: str) -> Folders:
    known = files.read_json(os.path.join(folder, "folders.json")).get("homes", ())
    move = homes.Move(known)
    # Two homes that both name one folder outside them share it, and neither has moved.
    is_shared = not move.is_at_home(folder) and any(map(os.path.isdir, move.former))
    return Folders(folder, folder, chosen_by_variable=True, move=None if is_shared else move)


def _defaults() -> Folders:
    import platformdirs

    return Folders(
        platformdirs.user_config_dir("memstore", appauthor=False),
        platformdirs.user_data_dir("memstore", appauthor=False),
    )


def _default_record() -> dict[str, Any]:
    """In today's format; empty if there is none that is about this machine."""
    record = files.read_json(_in_home(homes.RECORD)) or files.read_json(_in_home(homes.FIRST_RECORD))
    if "config" not in record or "data" not in record:
        return {}
    if record.get("homes"):
        return record
    home = homes.current() if record["data"] == _defaults().data else homes.of_first_record(record)
    return {**record, "homes": [home]} if home else {}


def _in_home(name: str) -> str:
    return os.path.join(homes.current(), name)


def _is_its_own(record: dict[str, Any], folders: Folders) -> bool:
    # The inode is what a record committed to a repository cannot know.
    try:
        return bool(record.get("inode") == os.stat(folders.data).st_ino)
    except OSError:
        return False


def _missing_folders(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [] if os.path.lexists(folder) or parent == folder else [folder, *_missing_folders(parent)]
