"""Which project a folder belongs to.

A project is named by its git remote; else by its main checkout; else by the folder. Hooks ask on every event,
so git's files are read directly. The names that a checkout has had are kept, so that its memories survive a
remote being added or changed.
"""

from __future__ import annotations

import os

from setup_cli import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from setup_cli.paths import Folders


class Project:
    def __init__(
        self, name: str, names: tuple[str, ...], root: str | None = None, folders: tuple[str, ...] = ()
    ) -> None:
        self.name = name
        # The current name first, then the earlier ones.
        self.names = names
        # The top of the working tree, where the project was found from a folder.
        self.root = root
        # Where it is checked out on this machine. A project with none is unknown here.
        self.folders = folders


# For a conversation that has no folder. It is a project like any other: nothing in it is general.
NONE = Project("(no folder)", ("(no folder)",))
# Before a folder's name, for imported memories that say no more. Every checkout of that name recalls them.
BY_FOLDER_NAME = "(folder) "


def at(folders: Folders, folder: str, *, remember: bool = True) -> Project:
    root, git_folder = _find_checkout(os.path.realpath(folder))
    place = git_folder.removesuffix(os.sep + ".git") if git_folder else root
    name = (git_folder and _remote(git_folder)) or place
    born = _birth_mark(git_folder)

    history = _history(folders)
    known = history.get(place, {})
    is_same_checkout = known.get("born") in (born, None)
    earlier = [old for old in known.get("names", ()) if old != name] if is_same_checkout else []
    history[place] = {"born": born, "names": [name, *earlier]}
    if remember and history[place] != known:
        try:  # noqa: SIM105
            files.write_json(_history_path(folders), history)
        except OSError:
            pass  # Reading memory must work on a full disk; the next call writes it.
    return Project(name, _all_names(history, name), root, (place,))


def named(folders: Folders, name_or_folder: str) -> Project:
    """The project that a person or an agent means by a folder, a remote or a name."""
    given = os.path.expanduser(name_or_folder.strip())
    if os.path.isdir(given) and (os.path.isabs(given) or given.startswith(".")):
        return at(folders, given, remember=False)
    name = normalise_remote(given)
    history = _history(folders)
    places = tuple(place for place, known in history.items() if known["names"][0] == name != BY_FOLDER_NAME)
    return Project(name, _all_names(history, name), folders=places)


def known(folders: Folders) -> list[Project]:
    """Every checkout that memstore has been used in."""
    history = _history(folders)
    names = {place: seen["names"][0] for place, seen in history.items() if place != BY_FOLDER_NAME}
    # Each name is looked up among its own checkouts only: scripted runs leave thousands of folders here.
    expected = {BY_FOLDER_NAME: history[BY_FOLDER_NAME]} if BY_FOLDER_NAME in history else {}
    checkouts: dict[str, dict[str, Any]] = {}
    for place, name in names.items():
        checkouts.setdefault(name, dict(expected))[place] = history[place]
    all_names = {name: _all_names(own, name) for name, own in checkouts.items()}
    return [Project(name, all_names[name], folders=(place,)) for place, name in names.items()]


def current_name(folders: Folders, name: str) -> str:
    """Of the one project that has, or has had, this name."""
    found = {project.name for project in known(folders) if name in project.names}
    return found.pop() if len(found) == 1 else name


def short_names(name: str, places: tuple[str, ...]) -> list[str]:
    """What a person calls the project: its folder, or its repository."""
    return [os.path.basename(path).lower() for path in (*places, name)]


def expect(folders: Folders, names: list[str]) -> None:
    """Record names that begin with BY_FOLDER_NAME, as those of a checkout that is nowhere."""
    history = _history(folders)
    before = history.get(BY_FOLDER_NAME, {}).get("names", [BY_FOLDER_NAME])
    if new := sorted(set(names).difference(before)):
        files.write_json(_history_path(folders), {**history, BY_FOLDER_NAME: {"names": [*before, *new]}}, durable=True)


def normalise_remote(url: str) -> str:
    """`host/owner/repo`, whatever the scheme, credentials, port, case or `.git`. A local path stays as it is."""
    scheme, has_scheme, address = url.partition("://")
    if scheme == "file" or os.path.isabs(url):
        return address if has_scheme else url
    if has_scheme:
        # A password may hold an unescaped slash, so the credentials end at the last "@".
        host, _, path = address.rpartition("@")[2].partition("/")
        host = host.partition(":")[0]
    else:
        host, _, path = url.rpartition("@")[2].partition(":")
    path = path.partition("?")[0].strip("/")
    return f"{host}/{path}".rstrip("/").removesuffix(".git").lower()


def _history(folders: Folders) -> dict[str, Any]:
    """By each checkout's folder. One that has moved with the home folder keeps its names."""
    history = files.read_json(_history_path(folders))
    for place in list(history) if folders.move else ():
        if (now := folders.move.path(place)) not in history:
            history[now] = {**history.pop(place), "born": None}  # A copy's files can have new dates.
    return history


def _history_path(folders: Folders) -> str:
    return folders.in_data("projects.json")


def _all_names(history: dict[str, Any], name: str) -> tuple[str, ...]:
    earlier = [old for known in history.values() if known["names"][0] == name for old in known["names"]]
    if expected := history.get(BY_FOLDER_NAME):
        places = tuple(place for place, known in history.items() if known["names"][0] == name)
        by_folder = (BY_FOLDER_NAME + short for short in short_names(name, places))
        earlier += [one for one in by_folder if one in expected["names"]]
    return tuple(dict.fromkeys([name, *earlier]))


def _find_checkout(folder: str) -> tuple[str, str | None]:
    """The top of the working tree and git's common folder; outside git, the folder itself and None."""
    top = folder
    while not os.path.exists(dot_git := os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return folder, None
        top = os.path.dirname(top)
    if not os.path.isdir(dot_git):  # A worktree or a submodule.
        dot_git = os.path.join(top, _read(dot_git).removeprefix("gitdir:").strip())
    return top, os.path.realpath(os.path.join(dot_git, _read(os.path.join(dot_git, "commondir")).strip()))


def _remote(git_folder: str) -> str | None:
    """The name from `origin`, or else from the first remote."""
    urls: dict[str, str] = {}
    section = ""
    for line in _read(os.path.join(git_folder, "config")).splitlines():
        key, _, value = (part.strip() for part in line.partition("="))
        if key.startswith("["):
            section = key.partition("]")[0].lower()
        elif section.startswith("[remote ") and key.lower() == "url" and value:
            urls.setdefault(section, value.partition(" #")[0].partition(" ;")[0].strip().strip('"'))
    url = urls.get('[remote "origin"') or next(iter(urls.values()), None)
    if url and url.startswith("."):  # Relative, so the same text means another repository in each checkout.
        return os.path.normpath(os.path.join(git_folder, os.pardir, url))
    return url and normalise_remote(url)


def _birth_mark(git_folder: str | None) -> int | None:
    """Tells a checkout from an unrelated one made later in the same place: git writes this file only once."""
    try:
        return os.stat(os.path.join(git_folder, "description")).st_mtime_ns if git_folder else None
    except OSError:
        return None


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1_000_000))
    except OSError:
        return ""
