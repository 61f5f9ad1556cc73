"""Which files a tool call read or changed, and whether a memory may name one. Every hook imports this."""

from __future__ import annotations

import os
import sys

from setup_cli.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.paths import Folders
    from setup_cli.state.conversation import Conversation
    from setup_cli.state.situation import Situation

_PATH_ARGUMENTS = (
    "file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file", "paths", "include",
)  # fmt: skip
_OPEN_FILES = frozenset({
    "cat", "bat", "nl", "head", "tail", "less", "more", "sed", "awk", "perl", "grep", "rg", "jq", "yq", "diff", "tee",
    "type", "get-content", "gc", "select-string", "set-content", "add-content",
})  # fmt: skip
_SHELLS = ("sh", "bash", "zsh", "pwsh", "powershell")
_LONGEST_COMMAND = 2_000
_MOST_FILES = 20
_MOST_FOLDERS = 20
_MOST_MET = 500


def note_project(situation: Situation) -> None:
    """Leave the marks by which later calls know their project, since finding it takes too long."""
    from setup_cli.base.projects import names
    from setup_cli.state import file_index

    wanted = names.reach(situation.names) if situation.settings.recall == "every" else ()
    situation.conversation.project_marks = [file_index.mark(name).hex() for name in wanted]


def first_met(folders: Folders, event: events.Event, conversation: Conversation) -> dict[str, list[str]]:
    """Map each file of the call to the memories that may be about it. They are noted, so as to come up once."""
    if not (conversation.project_marks and event.delivery and (paths := _files_of(event))):
        return {}
    from setup_cli.state import file_index

    if not (index := file_index.opened(folders)):
        return {}
    found = {}
    with index:
        for path in paths:
            parts, is_new = path.replace(os.sep, "/").split("/"), False
            ids: list[str] = []
            for end in range(len(parts), 1, -1)[:_MOST_FOLDERS]:  # The file, then each folder above it.
                if naming := file_index.ids(index, parts[:end], conversation.project_marks):
                    ids += naming
                    mark = file_index.mark(" ".join([*parts[:end], *naming])).hex()
                    if mark not in conversation.files_met and not set(conversation.told).issuperset(naming):
                        conversation.files_met, is_new = [*conversation.files_met[-_MOST_MET:], mark], True
            if is_new:
                found[path] = ids
    return found


def _files_of(event: events.Event) -> list[str]:
    if not (event.call and event.folder):
        return []
    arguments = event.call.arguments
    folder = _located(events.string(arguments, "workdir", "cwd", "dir_path", "working_directory"), event.folder)
    named = list(event.changed_files)
    for value in map(events.mapping(arguments).get, _PATH_ARGUMENTS):
        named += [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
    paths = [_located(name, folder) for name in named[:_MOST_FILES] if 0 < len(name) <= events.MAX_NAME]
    found = [path for path in paths if (os.path.isfile(path) if event.call.failed else not os.path.isdir(path))]
    if not (event.changed_files or found):
        found = _opened_by(events.string(arguments, "command", "cmd")[:_LONGEST_COMMAND], folder)
    return [path for path in dict.fromkeys(found) if "\0" not in path][:_MOST_FILES]


def _opened_by(line: str, folder: str) -> list[str]:
    """The files that a shell line reads or writes. Running or listing one is neither."""
    found = []
    for words in _commands(line):
        program = words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
        if program in ("cd", "pushd", "set-location") and len(words) > 1:
            folder = _located(words[-1], folder)
        elif program in _SHELLS and len(words) > 2 and words[-2].startswith("-"):
            found += _opened_by(words[-1], folder)
        else:
            opened = [word for at, word in enumerate(words[1:]) if program in _OPEN_FILES or words[at] == ">"]
            found += filter(os.path.isfile, (_located(word, folder) for word in opened[: 2 * _MOST_FILES]))
    return found


def _commands(line: str) -> list[list[str]]:
    """Split a line into commands, and those into words. A backslash stays, since it may be Windows'."""
    commands: list[list[str]] = [[]]
    word = quote = ""
    for character in f"{line}\n":
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        elif quote or character not in " \t\r\n;|&<>":
            word += character
        else:
            commands[-1] += filter(None, (word.lstrip("("), ">" * (character == ">")))
            word = ""
            if character in "\n;|&":
                commands.append([])
    return [words for words in commands if words]


def _located(name: str, folder: str) -> str:
    if sys.platform == "win32" and name[:1] == "/" and name[1:2].isalpha() and name[2:3] in ("/", ":"):
        name = f"{name[1]}:{name[2:].lstrip(':')}"  # As Git Bash and editors spell a drive.
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name) if name[:2] == "~/" else name))
