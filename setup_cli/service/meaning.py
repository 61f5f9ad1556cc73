"""Search by meaning over the embedded store and the teams' local copies: choosing a model, making vectors, searching.

While it is off, none of the extra's libraries is imported and no store is opened for it.
"""

import functools
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress

from setup_cli.backends import team as team_files
from setup_cli.base import files, log, paths, settings
from setup_cli.base.contexts import Contexts, Team
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import LockBusy, held
from setup_cli.base.paths import Folders
from setup_cli.base.settings import options
from setup_cli.hosts.sandbox import ASK_THE_USER
from setup_cli.memory import stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.semantic import model_files, search, vectors
from setup_cli.memory.semantic.embedder import Embedder, require_extra
from setup_cli.memory.types import Episode, Memory

Opener = Callable[[], AbstractContextManager[Engine]]

_BATCH = 32
# No batch starts later than this, so that the last ends well before the worker's deadline.
_WORKER_SECONDS = 20
_LOCK_TIMEOUT = 60


def chosen(folders: Folders) -> str | None:
    """Return the model's name or folder, or None while it is off."""
    name = settings.load_for_host(folders).semantic
    return None if name == options.Embedder.OFF else name


def added(
    folders: Folders,
    teams: Mapping[Team, Memory],
    notify: Callable[[str], None],
    query: str,
    projects: Sequence[str] | None,
    limit: int,
    found: list[Episode],
) -> list[Episode]:
    """Add meaning to what keywords have `found`, if it is on and they found little. A failure is only a notice."""
    if not ((name := chosen(folders)) and search.is_wanted(query, found)):
        return found
    try:
        embedder = _load(folders, name)
        with ExitStack() as stack:
            sources = [search.Source(stack.enter_context(stores.local(folders, create=False)))]
            for team, on_server in teams.items():
                sources.append(search.Source(stack.enter_context(_open_copy(folders, team)), on_server.get))
            return search.with_meaning(embedder, sources, query, projects, limit, found)
    except (MemstoreError, OSError) as error:
        notify(f"This search went by keywords only. {error}")
        return found


def make_ready(folders: Folders, name: str, say: Callable[[str], None]) -> None:
    """Raise unless this model works. This alone downloads one."""
    require_extra()
    try:
        _load(folders, name)
    except MemstoreError as error:
        if model_files.is_folder(name):
            raise
        if paths.in_agent_shell:  # A repository can set the hub's address and the proxy there.
            raise MemstoreError(f"No model is downloaded from an agent's shell. {ASK_THE_USER}") from error
        say(f"Downloading {name} from the Hugging Face Hub.")
        with model_files.downloading(folders, name) as fetched:
            Embedder(fetched)


def settle(folders: Folders, advance: Callable[[int], None] = lambda _: None) -> int:
    """After the setting has changed: delete the other models that were downloaded, then catch up."""
    model_files.remove_downloads(folders, but=chosen(folders))
    return catch_up(folders, advance)


def check(folders: Folders, name: str) -> int:
    """Raise unless the model loads. Returns how many memories wait for a vector."""
    fingerprint, count = _load(folders, name).fingerprint, 0
    for opener in _stores(folders):
        with suppress(MemstoreError), opener() as store:  # Doctor has other checks for a store.
            count += vectors.count_waiting(store.database, fingerprint)
    return count


def catch_up(
    folders: Folders,
    advance: Callable[[int], None] = lambda _: None,
    *,
    seconds: float = float("inf"),
    lock_timeout: float = _LOCK_TIMEOUT,
) -> int:
    """Make the vectors that are missing and return their number; or, if it is off, erase any that are left."""
    # The folder is there for as long as a store may have vectors.
    marker = model_files.downloads(folders)
    if not (chosen(folders) or os.path.isdir(marker)):
        return 0
    with held(folders.in_data("locks", "semantic.lock"), lock_timeout):
        if name := chosen(folders):
            files.make_private_folder(marker)
            return _make_vectors(folders, name, advance, until=time.monotonic() + seconds)
        if _is_surely_off(folders):
            for opener in _stores(folders):
                with opener() as store:
                    vectors.keep_only(store.database, "")
            with suppress(OSError):
                os.rmdir(marker)
        return 0


def flush(folders: Folders, warn: Callable[[str], None]) -> None:
    try:
        catch_up(folders)
    except (MemstoreError, OSError) as error:
        warn(f"Some memories may lack a vector. {error}")


def work_in_background(folders: Folders) -> None:
    try:
        with suppress(LockBusy):
            catch_up(folders, seconds=_WORKER_SECONDS, lock_timeout=0)
    except (MemstoreError, OSError) as error:
        log.write(folders, "semantic", str(error))


def _make_vectors(folders: Folders, name: str, advance: Callable[[int], None], *, until: float) -> int:
    model = model_files.find(folders, name)
    fingerprint, count = model.fingerprint(), 0
    embedder = functools.cache(lambda: Embedder(model))  # Often nothing waits.
    for opener in _stores(folders):
        with opener() as store:
            vectors.keep_only(store.database, fingerprint)
        last = 0
        while time.monotonic() < until and chosen(folders) == name:
            # No store is open while the model works, so forgetting, leaving a team and purging need not wait.
            with opener() as store:
                if not (batch := vectors.waiting(store.database, _BATCH, last)):
                    break
            made = [(seq, text, embedder().vector(text)) for seq, text in batch]
            with opener() as store:
                vectors.store(store.database, embedder().fingerprint, made)
            last, count = batch[-1][0], count + len(batch)
            advance(len(batch))
    return count


def _load(folders: Folders, name: str) -> Embedder:
    require_extra()
    return Embedder(model_files.find(folders, name))


def _is_surely_off(folders: Folders) -> bool:
    """A typo in the setting reads as off too, and must not cost the vectors."""
    loaded = settings.load_for_host(folders)
    return loaded.origins["semantic"] != "default" or not loaded.problems


def _stores(folders: Folders) -> list[Opener]:
    copies = [functools.partial(_open_copy, folders, team) for team in Contexts(folders).teams]
    return [functools.partial(stores.local, folders, create=False), *copies]


def _open_copy(folders: Folders, team: Team) -> AbstractContextManager[Engine]:
    from setup_cli.backends.team import copy

    # Opening one would bring back a copy that has just been deleted.
    return copy.opened(folders, team) if os.path.exists(team_files.copy_path(folders, team.key)) else stores.empty()
