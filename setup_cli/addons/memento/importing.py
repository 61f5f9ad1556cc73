"""`import memento`: decides whose memory each table of a vault is."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from setup_cli.addons.memento import approval
from setup_cli.addons.memento.approval import Vault
from setup_cli.addons.memento.vault import finding, markdown
from setup_cli.addons.memento.vault.survey import Context, Survey
from setup_cli.base import projects
from setup_cli.base.paths import Folders
from setup_cli.base.projects import Project
from setup_cli.base.redaction import redact
from setup_cli.memory.model import GENERAL


class Destination(NamedTuple):
    context: Context
    project: Project
    vault: Vault


def destinations(folders: Folders, survey: Survey, here: Project, chosen: Project | None) -> list[Destination]:
    found = []
    for context in survey.contexts:
        folder = str(context.folder.path)
        project = chosen or _owner(folders, context, here, is_alone=len(survey.contexts) == 1)
        # Seen from the project's own root it gets the name under which hooks index it.
        root = project.root or next(iter(project.folders), os.devnull)
        found.append(Destination(context, project, Vault(folder, root, is_approved=False)))
    return found


def _owner(folders: Folders, context: Context, here: Project, *, is_alone: bool) -> Project:
    path, fields = context.folder.path, markdown.front_matter(context.table.text)
    for project in _candidates(folders, context, here):
        if project.root and finding.folder_of(project.root) == str(path):
            return project
    if context.repository:
        return projects.at(folders, str(context.repository), remember=False)
    if context.is_area:
        return Project(GENERAL, (GENERAL,))
    name = redact(fields.get("project") or path.name)[:200].lower()
    known = {p.name: p for p in (*projects.known(folders), here) if name in projects.short_names(p.name, p.folders)}
    if len(known) == 1:
        return next(iter(known.values()))
    return here if is_alone else Project(projects.BY_FOLDER_NAME + name, (projects.BY_FOLDER_NAME + name,))


def _candidates(folders: Folders, context: Context, here: Project) -> Iterator[Project]:
    yield here
    folder = str(context.folder.path)
    roots = [found["root"] for found in approval.load(folders) if found["folder"] == folder]
    yield from (projects.at(folders, root, remember=False) for root in roots)
    around = projects.at(folders, folder, remember=False)
    if os.path.lexists(os.path.join(str(around.root), ".git")):
        yield around
