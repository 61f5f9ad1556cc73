"""Every file and folder that memstore keeps in its data folder. Purge and housekeeping go by this table."""

from typing import NamedTuple

from setup_cli.hosts import HOSTS


class DataFile(NamedTuple):
    # Of a folder: what memstore calls its files there. With MEMSTORE_HOME, the user's own may lie beside them.
    patterns: tuple[str, ...] = ()
    # While it exists, or a folder has such a file, uninstalling keeps all data unless it is told to purge.
    holds_user_data: bool = False
    # Housekeeping clears away the temporary files that a killed process left anywhere under it.
    is_swept: bool = False
    # It may have to outlast a purge, which decides that for itself.
    may_stay: bool = False


_HEX = "[0-9a-f]"
_ID = _HEX * 16

DATA_FILES = {
    "memory.db": DataFile(holds_user_data=True),
    "contexts.json": DataFile(holds_user_data=True),
    "model.json": DataFile(holds_user_data=True),
    "pauses.json": DataFile(holds_user_data=True),
    "queue": DataFile(("[0-9]" * 20 + "-*.json*",), holds_user_data=True),
    "recalled": DataFile(("[0-9]" * 20 + "-*.json*",), is_swept=True),
    "sign-ins": DataFile((f"*-{_HEX * 8}.json*", "pending.json*", "surroundings.json*"), holds_user_data=True),
    "teams": DataFile((_ID,), holds_user_data=True, is_swept=True),
    "reme": DataFile((f"{_ID}*",), is_swept=True),
    "conversations": DataFile(
        tuple(f"{host.name}-*.{writer}.json*" for host in HOSTS for writer in ("hooks", "worker", "open"))
    ),
    "starter": DataFile((f"{_ID}.json*",), is_swept=True),
    "vaults": DataFile((f"{_ID}*", "approved.json*"), is_swept=True),
    "code-files": DataFile(("index*", f"{_ID}.*.json*"), is_swept=True),
    "insights": DataFile((f"{_ID}*",)),
    "semantic": DataFile((f"{_ID}*",)),
    "sync": DataFile(("membership.json*", "status.json*", "this-machine*", "wanted*", "remote.git")),
    "status": DataFile(
        ("swept*", "limits.json*", "worker.json*", *(f"{host.name}.json*" for host in HOSTS)), is_swept=True
    ),
    "logs": DataFile(("memstore.log*",)),
    "locks": DataFile(
        tuple(f"{name}.lock" for name in ("worker", "model", "insights", "reme", "code-files", "semantic", "sync"))
    ),
    "announced.json": DataFile(),
    "checkouts.json": DataFile(),
    "forgetting.json": DataFile(),
    "has-memories": DataFile(),
    "has-tasks": DataFile(),
    "projects.json": DataFile(),
    "settings-cache.json": DataFile(),
    "folders.json": DataFile(may_stay=True),
    "general-memories.md": DataFile(may_stay=True),
    "installed-hosts": DataFile(may_stay=True),
    "server.db": DataFile(may_stay=True),
}
