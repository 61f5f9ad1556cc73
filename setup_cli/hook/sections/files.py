"""What has been decided about the files that a tool call has just read or changed."""

from __future__ import annotations

import os

from setup_cli.base import homes
from setup_cli.base.projects import git, names
from setup_cli.base.text import shorten
from setup_cli.memory.code_files import about, mentions
from setup_cli.memory.frame import Section, inert, recalled
from setup_cli.memory.model import BINDING_KINDS, INSIGHT, STATED_KINDS, TEAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.projects import Project
    from setup_cli.memory.frame import Sections
    from setup_cli.memory.types import Episode
    from setup_cli.state.situation import Situation

_FOR_A_FILE = 3
_FOR_A_CALL = 5
_MAX_CHARS = 300
_MOST_READ = 200
# A note that names more is a tour of the repository.
_MOST_NAMED = 8


def about_files(situation: Situation) -> Sections:
    """It also notes what it has told, which `recall` does not where a call's reply may miss the model."""
    conversation, left = situation.conversation, _FOR_A_CALL
    for path, ids in situation.files_met.items():
        file = about.File(_in_the_tree(path, situation.project), situation.project)
        skip = {*situation.told(), *situation.advised(), *conversation.files_met}
        fresh = [episode for episode in _best(situation, file, ids) if episode["id"] not in skip][:left]
        section = Section(inert(f"About {shorten(file.path, 200)}:"), recalled(fresh, "file", _MAX_CHARS))
        yield section
        conversation.files_met += [record.mark for record in section.told]
        left -= len(section.told)


def _best(situation: Situation, file: about.File, ids: list[str]) -> list[Episode]:
    in_view = situation.session_in_view()
    ranked = []
    for episode in situation.marked(_read(situation, ids)):
        closeness, mention = file.named_by(episode)
        is_binding = episode["kind"] in BINDING_KINDS
        is_about_it = closeness and (is_binding or len(mentions.named_in(episode["text"])) <= _MOST_NAMED)
        if is_about_it and episode["session"] != in_view and not situation.has_loaded(episode):
            rank = ("stale" not in episode, closeness, is_binding, episode["created_at"])
            ranked.append((rank, _from(mention, episode)))
    distinct: dict[str, Episode] = {}
    for _, episode in sorted(ranked, key=lambda each: each[0], reverse=True):
        distinct.setdefault(episode["text"], episode)
    return list(distinct.values())[:_FOR_A_FILE]


def _read(situation: Situation, ids: list[str]) -> list[Episode]:
    """By id alone: given a project too, SQLite would go through all of that project's memories."""
    wanted = list(dict.fromkeys(ids))[:_MOST_READ]
    found = (episode for reader in situation.readers for episode in map(reader.get, wanted) if episode)
    return [each for each in found if each["kind"] in (*STATED_KINDS, INSIGHT) and _is_read_here(each, situation)]


def _is_read_here(episode: Episode, situation: Situation) -> bool:
    project, checkout = episode["project"], episode.get("checkout", "")
    return names.hold(situation.names, project, checkout, is_published=episode["audience"] == TEAM)


def _from(mention: str, episode: Episode) -> Episode:
    """Start a long text at the sentence that names the file, which might otherwise be cut."""
    text = episode["text"]
    at = text.replace("\\", "/").find(mention.rstrip("/"))
    if len(text) <= _MAX_CHARS or at < _MAX_CHARS // 3:
        return episode
    start = max(at - _MAX_CHARS // 3, *(text.rfind(end, 0, at) + 1 for end in (". ", "\n", "。")))
    return {**episode, "text": f"[…] {text[start:].lstrip()}"}


def _in_the_tree(path: str, project: Project) -> str:
    """Its path from the top of this working tree, or of another worktree of the checkout."""
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    place = git.Place(os.path.dirname(real), os.path.realpath(homes.current()))
    top = place.root if place.git_folder and place.path in project.folders else project.root
    inside = real[len(top) :].lstrip(os.sep) if top and homes.is_within(real, top) else path
    return inside.replace(os.sep, "/")
