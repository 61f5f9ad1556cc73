"""What the current project's conversations are not being told."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing

from setup_cli.backends import team as team_files
from setup_cli.base import projects, settings, shell
from setup_cli.base.contexts import Contexts
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.projects.checkouts import Checkouts
from setup_cli.hosts.finding import Finding, warn
from setup_cli.memory import rules, sqlite
from setup_cli.memory.model import FILE_SESSION, GENERAL, Selection, Viewer
from setup_cli.memory.reading import Reader, in_projects

# The least that any agent takes from a hook, and what an opening says before its rules.
_SMALLEST_LIMIT = 7_500
_INTRODUCTION_BYTES = 450
_NAMED = 3


def run(folders: Folders) -> Iterator[Finding]:
    here = projects.here(folders)
    stores = {folders.database: Viewer()}
    if team := Contexts(folders).of(here):
        stores[team_files.copy_path(folders, team.key)] = Viewer(team.org, team.person)
    if lost := Contexts(folders).lost_by(here):
        message = f"Since a remote changed, this checkout no longer uses {lost}, and recalls nothing that is there."
        fix = f"Run `memstore context use {shell.word(lost)}`, or `memstore context use local`."
        yield warn("project", message, fix)
    with ExitStack() as stack:
        readers = [
            Reader(stack.enter_context(closing(database)), viewer)
            for path, viewer in stores.items()
            if (database := sqlite.open_for_hook(path))
        ]
        yield from _rules_that_do_not_fit(folders, readers, here)
        yield from _left_under_earlier_names(folders, readers, here)


def _rules_that_do_not_fit(folders: Folders, readers: list[Reader], here: Project) -> Iterator[Finding]:
    room = min(settings.load_for_host(folders).context_max_chars, _SMALLEST_LIMIT) - _INTRODUCTION_BYTES
    _, left_out, count = rules.read(readers, (*here.read_names, GENERAL)).chosen(room * rules.SHARE)
    if count:
        named = ", ".join(rule["id"] for rule in left_out[-_NAMED:])  # Not their words: this goes into bug reports.
        message = f"{count:,} rule(s) may not fit in an opening here, and then come only when a prompt matches: {named}"
        fix = "Forget those that no longer hold. `memstore list --kind preference -n 500` shows them."
        yield warn("rules", message + (" and others." if count > _NAMED else "."), fix)


def _left_under_earlier_names(folders: Folders, readers: list[Reader], here: Project) -> Iterator[Finding]:
    """Warn of memories under a name that no checkout has now: a deleted clone's, or of no known checkout."""
    checkouts = Checkouts(folders)
    for name in dict.fromkeys(here.earlier_names) if here.is_settled else ():
        if any(os.path.isdir(each["path"]) and not each["is_gone"] for each in checkouts.named(name).values()):
            continue
        count = 0
        for reader in readers:
            where, values = reader.own_private(Selection(projects=[name]))
            recalled, more = in_projects(here.names)
            where += f" AND project = ? AND NOT ({recalled}) AND session NOT LIKE '{FILE_SESSION}%'"
            count += reader.count_where((where, [*values, name, *more]))
        if count:
            message = f"{count:,} memories stayed under {name}, since they are not known to be this checkout's."
            fix = f"To see them, and take them if you want: `memstore project merge {shell.path(name)}`."
            yield warn("project", message, fix)
