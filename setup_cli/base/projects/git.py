"""Reads a folder's remote and branch from git's files. Hooks ask at every event, so git is never run."""

from __future__ import annotations

import os

from setup_cli.base.projects.text_file import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_INCLUDES = 5


class Place:
    """A working tree or, outside git, a folder."""

    def __init__(self, folder: str, home: str) -> None:
        """Both are real paths. The search stops below `home`, where a repository is one of dotfiles."""
        self._home = home
        self.root = next((top for top in self._upward(folder) if os.path.exists(os.path.join(top, ".git"))), folder)
        own = dot_git = os.path.join(self.root, ".git")
        if os.path.isfile(own):  # A worktree or a submodule.
            own = os.path.join(self.root, read(own).removeprefix("gitdir:").strip())
        self._own_folder = own
        common = os.path.join(own, read(os.path.join(own, "commondir")).strip())
        self.git_folder = os.path.realpath(common) if os.path.exists(dot_git) else None
        # The main checkout, which worktrees share.
        self.path = self.git_folder.removesuffix(os.sep + ".git") if self.git_folder else self.root

    def branch(self) -> str:
        """Empty on a detached head."""
        branch = read(os.path.join(self._own_folder, "HEAD"), 1_000).partition("ref: refs/heads/")[2].strip()
        return "" if branch == ".invalid" else branch  # What HEAD says where the refs are kept in a table.

    def worktree(self) -> str:
        """The name that git gives a linked worktree; empty for the main one."""
        parent, name = os.path.split(os.path.normpath(self._own_folder))
        return name if os.path.basename(parent) == "worktrees" else ""

    def index_file(self) -> str:
        return os.path.join(self._own_folder, "index")

    def history_files(self) -> list[str]:
        """One of these is written whenever HEAD comes to have other commits, however the refs are kept."""
        shared = [f"refs/heads/{self.branch() or 'HEAD'}", "packed-refs", "reftable/tables.list", "shallow"]
        own = [os.path.join(self._own_folder, name) for name in ("HEAD", "logs/HEAD", "reftable/tables.list")]
        return [*own, *(os.path.join(self.git_folder, name) for name in shared)] if self.git_folder else []

    def names(self) -> list[str]:
        """The project's name; then the remote as it is written, if that is short for another."""
        if not (self.git_folder and (own := list(self._settings(os.path.join(self.git_folder, "config"))))):
            return [self.path]
        urls = {name: url for section, name, key, url in reversed(own) if (section, key) == ("remote", "url") and url}
        first = next((name for section, name, _, _ in own if section == "remote" and name in urls), "")
        if not (written := urls.get("origin") or urls.get(first)):
            return [self.path]
        users = (os.path.join(self._home, ".config", "git", "config"), os.path.join(self._home, ".gitconfig"))
        url = _rewritten(written, [*(setting for path in users for setting in self._settings(path)), *own])
        if url.startswith("."):  # Relative, so the same text means another repository in each checkout.
            return [os.path.normpath(os.path.join(self.git_folder, os.pardir, url))]
        return list(dict.fromkeys([self._unaliased(url), normalise_remote(written)]))

    def superproject(self) -> str | None:
        """The working tree of which this is a submodule."""
        for top in list(self._upward(self.root))[1:] if self.git_folder else ():
            for _, _, key, path in self._settings(os.path.join(top, ".gitmodules"), _MAX_INCLUDES):
                if key == "path" and os.path.normpath(os.path.join(top, path)) == self.root:
                    return top
        return None

    def _upward(self, folder: str) -> Iterator[str]:
        yield folder
        while self._home not in (folder, parent := os.path.dirname(folder)) and parent != folder:
            yield (folder := parent)

    def _unaliased(self, url: str) -> str:
        name, (scheme, has_scheme, _) = normalise_remote(url), url.partition("://")
        config = os.path.join(self._home, ".ssh", "config")
        if ("ssh" in scheme if has_scheme else not os.path.isabs(url)) and os.path.exists(config):
            from setup_cli.base.projects import ssh

            alias, slash, path = name.partition("/")
            return ssh.resolve_alias(alias, config) + slash + path
        return name

    def _settings(self, path: str, depth: int = 0) -> Iterator[tuple[str, str, str, str]]:
        """The section, its name, the key and the value of each, those of included files too."""
        section = name = ""
        lines = map(str.strip, read(path).splitlines())
        for line in lines:
            if line.startswith("["):
                heading, _, line = line[1:].partition('"]' if '"]' in line else "]")
                section, _, name = heading.partition('"')
                section, _, dotted = section.strip().lower().partition(".")  # As in [remote.origin].
                name = name or dotted
            key, _, value = (part.strip() for part in line.partition("="))
            if section not in ("remote", "url", "submodule", "include", "includeif") or key[:1] in "#;":
                continue
            # After a last backslash that is not in a comment, it goes on in the next line.
            while (bare := _unquoted(value)).replace("\\\\", "").endswith("\\") and value.endswith("\\"):
                value = value[:-1] + next(lines, "")
            if not section.startswith("include"):
                yield section, name, key.lower(), bare
            elif depth < _MAX_INCLUDES and (section == "include" or self._meets(name)):
                yield from self._settings(os.path.join(os.path.dirname(path), self._expanded(bare)), depth + 1)

    def _meets(self, condition: str) -> bool:
        from fnmatch import fnmatchcase

        test, _, pattern = condition.partition(":")
        pattern = self._expanded(pattern).replace(os.sep, "/")
        pattern = ("" if os.path.isabs(pattern) else "*/") + pattern + ("*" if pattern.endswith("/") else "")
        return test.startswith("gitdir") and fnmatchcase(
            str(self.git_folder).replace(os.sep, "/").lower(), pattern.lower()
        )

    def _expanded(self, path: str) -> str:
        return self._home + path[1:] if path.startswith("~/") else path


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


def _unquoted(value: str) -> str:
    """Without its quotes, which can be around any part, and without a comment."""
    kept = ""
    for index, part in enumerate(value.split('"')):
        kept += (said := part if index % 2 else part.partition("#")[0].partition(";")[0])
        if said != part:
            break
    return kept.strip()


def _rewritten(url: str, settings: list[tuple[str, str, str, str]]) -> str:
    """As git does it: the longest `insteadOf` that the URL starts with counts."""
    rules = [(short, full) for section, full, key, short in settings if (section, key) == ("url", "insteadof")]
    fitting = [(short, full) for short, full in rules if short and url.startswith(short)]
    short, full = max(fitting, key=lambda rule: len(rule[0]), default=("", ""))
    return full + url[len(short) :]
