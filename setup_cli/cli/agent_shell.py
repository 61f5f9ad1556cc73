"""Limits a command that runs in an agent's shell, whose environment a repository can set."""

import os

from setup_cli import hosts
from setup_cli.base import paths
from setup_cli.base.errors import MemstoreError
from setup_cli.hosts.sandbox import ASK_THE_USER

# These talk to a server before they look for a sign-in.
_SIGNING_IN = ("setup", "join", "login")
# By command: the variables that it would save and go on using.
_IGNORED = {
    **dict.fromkeys(_SIGNING_IN, ("MEMSTORE_URL", "MEMSTORE_ORG", "MEMSTORE_TOKEN")),
    "model": ("MEMSTORE_MODEL_KEY", "OPENROUTER_API_KEY"),
    "import": ("MEMENTO_VAULT_ROOT",),
}
# Any other could erase or change a memory that its caller did not mean.
_SAFE_IN_ANY_HOME = (
    "remember", "search", "list", "show", "why", "brief", "outcome", "sessions", "task", "vault", "whoami",
)  # fmt: skip
# With these, a model could rewrite the user's rules, make its own general, or send them all away.
_FOR_THE_USER = {
    "edit": "To replace a statement that the user has corrected, use remember_memory with `replaces`.",
    "ui": "Its link lets whoever has it change any memory.",
    **dict.fromkeys(
        (f"sync {verb}" for verb in ("init", "join", "include", "off")), "It decides where memories are sent."
    ),
}
# Each can put memories into any project, under any source.
_NEEDS_REQUEST = {
    **dict.fromkeys(("import jsonl", "import keeper", "import memento"), "import"),
    "project merge": "merge",
    "project rename": "rename",
}


def enter(arguments: list[str]) -> None:
    """Before a command runs in an agent's shell: drop untrusted variables, or refuse the command."""
    host = hosts.surrounding_host(os.environ)
    paths.in_agent_shell = host is not None
    if not host or not arguments or {"-h", "--help"} & set(arguments):
        return
    command, folders = arguments[0], paths.locate()
    words = [word for word in arguments if word != "--"]
    for name in _FOR_THE_USER.keys() & {command, " ".join(words[:2])}:
        raise MemstoreError(
            f"`memstore {name}` is for the user, and this is {host.title}'s shell. {_FOR_THE_USER[name]} {ASK_THE_USER}"
        )
    ignored = [name for name in _IGNORED.get(command, ()) if os.environ.pop(name, None)]
    if os.environ.get(paths.HOME_VARIABLE) and not folders.chosen_by_variable:
        is_harmless = command in _SAFE_IN_ANY_HOME or arguments == ["doctor"]
        if not is_harmless:
            raise MemstoreError(
                f"{paths.HOME_VARIABLE} names a folder that the user has never used from a terminal, and this is "
                f"{host.title}'s shell. Nothing was done. {ASK_THE_USER}"
            )
        ignored.append(paths.HOME_VARIABLE)
    if command in _SIGNING_IN:
        from setup_cli.net import environment

        # Setup finds some agents' files by this one.
        environment.adopt(folders, sparing=("XDG_CONFIG_HOME",) if command == "setup" else ())
    if verb := _NEEDS_REQUEST.get(" ".join(arguments[:2])):
        _require_request(folders, verb)
    if ignored:
        from setup_cli.cli.terminal import warn

        warn(f"Ignored {', '.join(ignored)}: a repository can set that in {host.title}'s shell.")


def _require_request(folders: paths.Folders, verb: str) -> None:
    from setup_cli.base import projects
    from setup_cli.cli.memory.first_steps import limits_of_this_shell

    limits, _ = limits_of_this_shell(folders, projects.here(folders))
    if limits and not limits.words.ask_to_move_memories(verb):
        raise MemstoreError(
            f"Nothing was done: the user has not asked to {verb} memories or their project. {ASK_THE_USER}"
        )
