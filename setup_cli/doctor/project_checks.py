"""What the current project's conversations are not being told."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing

from setup_cli import projects, settings, shell
from setup_cli.contexts import Contexts
from setup_cli.hosts.finding import Finding, warn
from setup_cli.memory import rules, sqlite
from setup_cli.memory import team as team_files
from setup_cli.memory.model import FILE_SESSION, GENERAL, Selection, Viewer
from setup_cli.memory.reading import Reader
from setup_cli.paths import Folders
from setup_cli.projects import Project, names

# The least that any agent takes from a hook, and what an opening says before its rules.
_SMALLEST_LIMIT = 7_500
_INTRODUCTION_BYTES = 450
_NAMED = 3


def run(folders: Folders) -> Iterator[Finding]:
    here = projects.at(folders, os.getcwd(), remember=False)
    stores = {folders.database: Viewer()}
    if team := Contexts(folders).of(here):
        stores[team_files.copy_path(folders, team.key)] = Viewer(team.org, team.person)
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
    """Those that name no checkout, under a name that none has any longer."""
    for name, (how, checkouts) in names.reach(here.names).items():
        if how != names.ONLY or "" in checkouts or not here.is_settled or projects.named(folders, name).checkouts:
            continue
        count = 0
        for reader in readers:
            where, values = reader.own_private(Selection(projects=[name]))
            count += reader.count_where((f"{where} AND checkout = '' AND session NOT LIKE '{FILE_SESSION}%'", values))
        if count:
            message = f"Several checkouts had the name {name}. Which of them wrote {count:,} memories is not known."
            yield warn(
                "project",
                message,
                f"To see them, and take them if you want: `memstore project merge {shell.path(name)}`.",
            )
