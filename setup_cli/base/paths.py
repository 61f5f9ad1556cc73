"""Where memstore keeps its own files.

Hosts strip XDG_* from some children, so the folders are resolved once and recorded at a path that depends
on the home folder alone. Hooks, the bridge and the terminal all read that record. It names the home folder too,
so that a copied or renamed one finds its own files.
"""

from __future__ import annotations

import os

from setup_cli.base import files, homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOME_VARIABLE = "MEMSTORE_HOME"
RECORD_VERSION = 2
# Whether an agent ran this command. A repository can set an agent's environment, and so that of its shell.
in_agent_shell = False


class Folders:
    def __init__(
        self, config: str, data: str, *, chosen_by_variable: bool = False, move: homes.Move | None = None
    ) -> None:
        self.config = config
        self.data = data
        self.chosen_by_variable = chosen_by_variable
        # For the paths in memstore's other files.
        self.move = move or homes.Move()
        self.config_file = os.path.join(config, "config.toml")
        self.database = self.in_data("memory.db")
        # The general memories as text, for a host that can only be given a file to read.
        self.digest = self.in_data("general-memories.md")
        # These exist while the store holds anything, or a task, for code that cannot afford to open it.
        self.has_memories = self.in_data("has-memories")
        self.has_tasks = self.in_data("has-tasks")
        # The first exists while memory is shared with the user's other machines. The second says how that last went.
        self.other_machines = self.in_data("sync", "membership.json")
        # There only once a language model has been set.
        self.model = self.in_data("model.json")
        # There for as long as a store may have vectors.
        self.embedders = self.in_data("semantic")
        self.exchange_status = self.in_data("sync", "status.json")
        # The folder of the receipt, its lock and the backups.
        self.installer = self.in_data("installed-hosts")
        # Where this machine runs a team's server.
        self.server_database = self.in_data("server.db")

    def in_data(self, *names: str) -> str:
        return os.path.join(self.data, *names)

    @property
    def record(self) -> str:
        """The file which says that these folders are the user's choice."""
        return self.in_data("folders.json") if self.chosen_by_variable else _in_home(homes.RECORD)

    def beside_record(self, name: str) -> str:
        """For a file that should outlast the data folder."""
        return os.path.join(os.path.dirname(self.record), name)


def locate(*, started_by_host: bool = False) -> Folders:
    """Find the folders without writing anything.

    A repository can set the environment of a host's children, its shell among them. There, MEMSTORE_HOME cannot lead
    away from an existing installation unless the user has already used that folder from a terminal.
    """
    recorded = _default_record()
    move = homes.Move(recorded.get("homes", ()))
    if variable := os.environ.get(HOME_VARIABLE):
        chosen, its_record = _chosen(os.path.abspath(os.path.expanduser(variable)))
        is_set_up = chosen.data in map(move.path, recorded.get("chosen", ()))
        is_doubtful = started_by_host or in_agent_shell
        if not (is_doubtful and recorded) or is_set_up or _is_its_own(its_record, chosen):
            return chosen
    if not recorded:
        return _defaults()
    if recorded["homes"][0] == homes.current():
        return Folders(recorded["config"], recorded["data"], move=move)
    return _after_a_move(recorded, move)


def usual_data() -> str | None:
    """The data folder without MEMSTORE_HOME, if one has been used."""
    recorded = _default_record()
    return homes.Move(recorded["homes"]).path(recorded["data"]) if recorded else None


def _after_a_move(recorded: dict[str, Any], move: homes.Move) -> Folders:
    found, defaults = Folders(move.path(recorded["config"]), move.path(recorded["data"]), move=move), _defaults()
    if move.is_at_home(found.data) and not os.path.isdir(found.data):  # Only the record came, from another machine.
        found = Folders(defaults.config, defaults.data)
    if not move.originals():
        return found
    config = found.config if move.is_at_home(found.config) else defaults.config
    # Through a link or a variable that was copied too, even the default can be the original's.
    free = (folder for folder in (found.data, defaults.data) if not move.belongs_to_original(folder))
    return Folders(config, next(free, _in_home(".memstore")), move=found.move)


def prepare(folders: Folders) -> None:
    """Create the folders and record the choice. Call it before the first write."""
    note_if_set_up(folders)
    home, record = homes.current(), homes.read_record(folders.record)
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
        "chosen": list(map(folders.move.path, record.get("chosen", ()))),
    }
    files.write_json(folders.record, record, durable=True)
    try:
        files.make_private_folder(folders.config)
        if not folders.chosen_by_variable:
            files.remove(_in_home(homes.FIRST_RECORD))
    except OSError:
        pass  # Generated dotfiles can be read-only, and nothing has to be written there.


def note_if_set_up(folders: Folders) -> None:
    """Record this MEMSTORE_HOME, so that hooks still trust it once it is copied, restored or deleted.

    They would otherwise put one account's conversations into another's memory.
    """
    if not (folders.chosen_by_variable and os.path.isdir(folders.installer)):
        return
    record = homes.read_record(_in_home(homes.RECORD))
    if record and folders.data not in (chosen := record.get("chosen", [])):
        from contextlib import suppress

        with suppress(OSError):
            files.write_json(_in_home(homes.RECORD), {**record, "chosen": [*chosen, folders.data]}, durable=True)


def created_folders(folders: Folders) -> list[str]:
    """The folders that did not exist before memstore needed them, deepest first."""
    record = homes.read_record(folders.record) if folders.chosen_by_variable else _default_record()
    return sorted(map(folders.move.path, record.get("created", ())), reverse=True)


def records(folders: Folders) -> list[str]:
    """The record, and the one of the first format that it has yet to replace."""
    return [folders.record, *([] if folders.chosen_by_variable else [_in_home(homes.FIRST_RECORD)])]


def _chosen(folder: str) -> tuple[Folders, dict[str, Any]]:
    """Return the folders in MEMSTORE_HOME, and their record."""
    chosen = Folders(folder, folder, chosen_by_variable=True)
    record = homes.read_record(chosen.record)
    move = homes.Move(record.get("homes", ()))
    # Two homes that both name one folder outside them share it, and neither has moved.
    if move.is_at_home(folder) or not any(map(os.path.isdir, move.former)):
        chosen.move = move
    return chosen, record


def _defaults() -> Folders:
    import platformdirs

    return Folders(
        platformdirs.user_config_dir("memstore", appauthor=False),
        platformdirs.user_data_dir("memstore", appauthor=False),
    )


def _default_record() -> dict[str, Any]:
    """Read the record in the current format; empty if none is about this machine."""
    record, home = homes.record_in(homes.current()), homes.current()
    if not record or record.get("homes"):
        return record
    if record["data"] != _defaults().data or not homes.is_within(record["data"], home):
        home = homes.of_first_record(record) or ""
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
