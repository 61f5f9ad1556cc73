"""Which project a folder belongs to.

A project is named by its git remote; else by its main checkout; else by the folder. When a checkout gets another
name, what it wrote goes with it. That is read where it is until a writer has moved it.
"""

from __future__ import annotations

import os

from setup_cli.base import homes
from setup_cli.base.projects import git, names
from setup_cli.base.projects.checkouts import BY_FOLDER_NAME as BY_FOLDER_NAME
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.base.projects.checkouts import short_names as short_names
from setup_cli.base.projects.git import normalise_remote as normalise_remote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from setup_cli.base.paths import Folders
    from setup_cli.base.projects.checkouts import Checkout, Earlier

# A team's server takes 100 names at once, and 1,000 bytes in each.
_MAX_EARLIER = 20


class Project:
    def __init__(
        self, name: str, names: tuple[str, ...], root: str | None = None, folders: tuple[str, ...] = ()
    ) -> None:
        self.name = name
        # Its memories, in the form of `projects.names`. The current name is the first.
        self.names = names
        # The top of the working tree, where the project was found from a folder.
        self.root = root
        # Where it is checked out on this machine. A project with none is unknown here.
        self.folders = folders
        # The ids of its checkouts.
        self.checkouts: tuple[str, ...] = ()
        # The names that they have left, each with the checkout's id; and the checkouts that have left this name.
        self.earlier: list[tuple[str, Earlier]] = []
        self.left_by: tuple[str, ...] = ()
        # False while any checkout on this machine has memories to be moved.
        self.is_settled = True
        # The rest is known only where it was found from a folder.
        self.checkout = ""
        # The remote as it is written, where that is an alias.
        self.aliases: tuple[str, ...] = ()
        # The project of which it is a submodule.
        self.parent: Project | None = None
        self._found: tuple[git.Place, str] | None = None

    @property
    def read_names(self) -> tuple[str, ...]:
        """What is recalled here, apart from what is general."""
        return (*self.names, *self.parent.read_names) if self.parent else self.names

    @property
    def earlier_names(self) -> list[str]:
        return [left["name"] for _, left in self.earlier]

    @property
    def pause_names(self) -> list[str]:
        """A pause under an earlier name holds too, until a writer has copied it to this one."""
        return [self.name, *(left["name"] for _, left in self.earlier if not left["is_moved"])]

    def origin(self) -> dict[str, str]:
        """The fields that say where a memory was made: the checkout, worktree, branch and folder within the tree."""
        if not self._found:
            return {"checkout": self.checkout} if self.checkout else {}
        place, folder = self._found
        inside = folder[len(place.root) :].strip(os.sep).replace(os.sep, "/")
        found = {"checkout": self.checkout, "worktree": place.worktree(), "branch": place.branch(), "folder": inside}
        return {field: value[:300] for field, value in found.items() if value}


# For a conversation that has no folder. It is a project like any other: nothing in it is general.
NONE = Project("(no folder)", ("(no folder)",))


def here(folders: Folders) -> Project:
    """The current folder's project. Nothing is recorded."""
    return at(folders, os.getcwd(), remember=False)


def at(folders: Folders, folder: str, *, remember: bool = True) -> Project:
    """Return the folder's project. A new checkout is recorded only with `remember`; a rename always is."""
    place = git.Place(folder := os.path.realpath(folder), os.path.realpath(homes.current()))
    checkouts = Checkouts(folders, about=[place.path])
    project = _project_at(checkouts, folder, place)
    if not checkouts.is_whole and (checkouts.has_changed or checkouts.has_news or project.parent):
        project = _project_at(checkouts := Checkouts(folders), folder, place)
    _save(checkouts, remember=remember)
    return project


def named(folders: Folders, name_or_folder: str) -> Project:
    """Return the project meant by a folder, a remote or a name.

    Its other checkouts are read again, since one may have left the project since it was last used.
    """
    given, checkouts = os.path.expanduser(name_or_folder.strip()), Checkouts(folders)
    if os.path.isdir(given) and (os.path.isabs(given) or given.startswith(".")):
        checkouts.look_again(_project_at(checkouts, folder := os.path.realpath(given)).name)
        project = _project_at(checkouts, folder)
    else:
        checkouts.look_again(name := given if checkouts.named(given) else normalise_remote(given))
        project = of(checkouts, name)
    _save(checkouts, remember=False)
    return project


def of(checkouts: Checkouts, name: str) -> Project:
    in_use = {checkout["name"] for checkout in checkouts.all.values()}
    project = _project(name, checkouts.named(name), checkouts.that_left(name), in_use)
    project.is_settled = not checkouts.unmoved()
    return project


def known(folders: Folders, *, even_if_gone: bool = False) -> list[Project]:
    """Every checkout that memstore has been used in, as its project with that one folder."""
    checkouts = Checkouts(folders)
    # Grouped in one pass: scripted runs leave thousands of folders here.
    by_name: dict[str, dict[str, Checkout]] = {}
    left: dict[str, dict[str, Earlier]] = {}
    for key, checkout in checkouts.all.items():
        by_name.setdefault(checkout["name"], {})[key] = checkout
        for earlier in checkout["earlier"]:
            left.setdefault(earlier["name"], {})[key] = earlier
    found = []
    for key, checkout in checkouts.all.items():
        if even_if_gone or not checkout["is_gone"]:
            name = checkout["name"]
            found.append(project := _project(name, by_name[name], left.get(name, {}), by_name))
            project.folders, project.checkout = (checkout["path"],), key
    return found


def current_name(folders: Folders, name: str) -> str:
    """Return today's name of the one project that has or had this name."""
    checkouts = Checkouts(folders)
    heirs = {checkouts.all[key]["name"] for key in checkouts.that_left(name)}
    return heirs.pop() if len(heirs) == 1 and not checkouts.named(name) else name


def expect(folders: Folders, wanted: list[str]) -> None:
    """Record names that begin with BY_FOLDER_NAME. Each goes to the first repository that alone is called so."""
    checkouts = Checkouts(folders)
    if new := sorted(set(wanted).difference(checkouts.expected)):
        checkouts.expected += new
        checkouts.has_news = True
        checkouts.save()


def _save(checkouts: Checkouts, *, remember: bool) -> None:
    if checkouts.has_news or (remember and checkouts.has_changed):
        try:  # noqa: SIM105
            checkouts.save()
        except OSError:
            pass  # Reading memory must work on a full disk; the next call writes it.


def _project_at(checkouts: Checkouts, folder: str, place: git.Place | None = None) -> Project:
    place = place or git.Place(folder, checkouts.home)
    found_as, *aliases = place.names()
    key = checkouts.update(place, found_as)
    project = of(checkouts, checkouts.all[key]["name"])
    project.root, project.folders, project.checkout = place.root, (place.path,), key
    project.aliases, project._found = tuple(aliases), (place, folder)
    if top := place.superproject():
        project.parent = _project_at(checkouts, top)
    return project


def _project(name: str, own: dict[str, Checkout], left_by: dict[str, Earlier], in_use: Container[str]) -> Project:
    earlier = [(key, left) for key, checkout in own.items() for left in checkout["earlier"]]
    entries = [name]
    for key, left in earlier[-_MAX_EARLIER:]:
        entries.append(names.narrowed(names.ONLY, _checkouts_moving(key, left, left["name"] in in_use), left["name"]))
    if gone := [
        each for key, left in list(left_by.items())[-_MAX_EARLIER:] for each in _checkouts_moving(key, left, True)
    ]:
        entries.append(names.narrowed(names.EXCEPT, gone, name))
    paths = tuple(checkout["path"] for checkout in own.values())
    project = Project(name, tuple(dict.fromkeys(entries)), folders=paths)
    project.checkouts, project.earlier, project.left_by = tuple(own), earlier, tuple(left_by)
    return project


def _checkouts_moving(key: str, left: Earlier, is_in_use: bool) -> list[str]:
    """Whose memories under an earlier name go with this checkout. Once moved, the rest is the name's next user's."""
    return [key, names.NO_CHECKOUT] if left["takes_rest"] and not (left["is_moved"] and is_in_use) else [key]
