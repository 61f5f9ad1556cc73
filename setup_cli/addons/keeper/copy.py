"""Keeps the Markdown copy up to date. It reads only what is new in the store, unless something has been forgotten."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from setup_cli.addons.keeper import layout, marked, tree
from setup_cli.addons.keeper.pages import KINDS, Pages
from setup_cli.base import files
from setup_cli.base.errors import MemstoreError
from setup_cli.base.locks import held
from setup_cli.base.paths import Folders
from setup_cli.memory import stores
from setup_cli.memory.engine import Engine
from setup_cli.memory.episodes import ID_PATTERN, stable_id
from setup_cli.memory.forgetting import erasure_flags
from setup_cli.memory.model import SUPERSEDED
from setup_cli.memory.reading import latest_write

_OUR_NAMES = {
    Path(name).name.lower()
    for name in (layout.INSIGHTS, layout.NOTES, layout.SUMMARY, layout.PENDING, layout.BEHAVIOR, layout.INDEX)
}


def refresh(folders: Folders, root: str, *, anew: bool = False) -> None:
    """With `anew`, every memory is looked at, so entries that were deleted from the files come back."""
    state_path = folders.in_data("insights", f"{stable_id(root)}.json")
    with stores.local(folders, create=anew) as local:
        # Whoever has the lock looks again after letting go, so a writer that gives up waiting loses nothing.
        while os.path.exists(folders.database) and (anew or files.read_json(state_path).get("at") != _position(local)):
            with held(folders.in_data("locks", "insights.lock"), lock_timeout=2):
                state = files.read_json(state_path)
                _catch_up(folders, local, Path(root), state, anew=anew)
                files.write_json(state_path, {**state, "version": 1})
                for other in set(files.list_files(os.path.dirname(state_path), ".json")) - {state_path}:
                    if ID_PATTERN.fullmatch(Path(other).stem):  # An earlier root's, which names tasks.
                        files.remove(other)
            anew = False


def unreadable(root: Path) -> Iterator[str]:
    """Say of each file in the layout that cannot be kept up to date, why."""
    for path in (root / name for name in tree.markdown_files(root)):
        try:
            if path.name.lower() in _OUR_NAMES and files.is_readable(path):
                _check_editable(path.read_bytes(), path)
        except MemstoreError as error:
            yield str(error)


def _check_editable(content: bytes, name: object) -> None:
    """The person's lines may be in a legacy code page, and keep their bytes. In UTF-16 we could not find ours."""
    if b"\0" in content:
        raise MemstoreError(f"{name} is not UTF-8 text. Save it as UTF-8.")


def _position(local: Engine) -> list[Any]:
    return [erasure_flags.identity(local.database), erasure_flags.last(local.database), latest_write(local.database)]


def _catch_up(folders: Folders, local: Engine, root: Path, state: dict[str, Any], *, anew: bool) -> None:
    store, erasure, _ = position = _position(local)
    is_new = anew or state.get("at", [""])[0] != store
    _, last_erasure, after = ["", None, 0] if is_new else state["at"]
    kinds = (*KINDS, SUPERSEDED)
    # The `+` keeps SQLite to the range of new rows.
    sql = f"SELECT seq FROM episodes WHERE seq > ? AND +kind IN ({', '.join('?' * len(kinds))}) ORDER BY seq"
    changed = local.at([seq for (seq,) in local.database.execute(sql, [after, *kinds])])
    must_sweep = erasure != last_erasure or any(episode["kind"] == SUPERSEDED for episode in changed)
    if changed or must_sweep:
        if is_new:
            files.make_private_folder(str(root))
        elif not root.is_dir():  # Perhaps on a disk that is not there just now.
            raise MemstoreError(f"{root} is missing. Setting insights_root again writes it anew.")
        pages = Pages(folders, local, root, {part: state.setdefault(part, {}) for part in ("projects", "tasks")})
        for episode in sorted(changed, key=lambda episode: episode["created_at"]):
            pages.add(episode)
        pages.add_overviews(of_all=must_sweep)
        _write(local, root, store, pages, must_sweep=must_sweep)
    state["at"] = position


def _write(local: Engine, root: Path, store: str, pages: Pages, *, must_sweep: bool) -> None:
    def is_gone(name: str, entry_id: str, written_by: str) -> bool:
        if name in pages.emptied:
            return written_by == store
        if not must_sweep:
            return False
        if episode := local.get(entry_id):
            return episode["kind"] == SUPERSEDED
        return written_by == store or bool(local.database.execute(buried, [entry_id]))

    buried = "SELECT 1 FROM tombstones WHERE org = '' AND id = ? AND author = ''"
    problems = []
    for name in dict.fromkeys([*pages.wanted, *(tree.markdown_files(root) if must_sweep else ())]):
        wanted = pages.wanted.get(name, {})
        try:
            _edit(root, name, partial(marked.revised, store=store, wanted=wanted, is_gone=partial(is_gone, name)))
        except (MemstoreError, OSError) as error:  # One bad file must not keep forgetting from the others.
            if wanted or isinstance(error, OSError):
                problems.append(f"{root / name}: {getattr(error, 'strerror', None) or error}")
    if problems:
        raise MemstoreError(f"The Markdown copy is behind. {problems[0]}")


def _edit(root: Path, name: str, change: Callable[[str], str]) -> None:
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root.resolve()) or (path.exists() and not path.is_file()):
        raise MemstoreError("It is not a file inside the folder.")
    for _ in range(3):
        before = _content(path)
        _check_editable(before, "It")
        after = change(before.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        if after == before:
            return
        if _content(path) == before:  # Neither an editor nor memory-keeper takes a lock.
            _replace(root.resolve(), path, after)
            return
    raise MemstoreError("Another program keeps changing it.")


def _replace(root: Path, path: Path, content: bytes) -> None:
    inner_folders = [folder for folder in path.parents if root in folder.parents]
    if not content:
        files.remove(path)
        with suppress(OSError):  # A folder's name can be a forgotten task's.
            for folder in inner_folders:
                folder.rmdir()
        return
    for folder in reversed(inner_folders):
        files.make_private_folder(str(folder))
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    if mode is not None and not mode & stat.S_IWUSR:
        raise PermissionError("It is read-only.")
    files.write_private(str(path), content, durable=mode is not None)
    if mode is not None:
        path.chmod(mode)


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
