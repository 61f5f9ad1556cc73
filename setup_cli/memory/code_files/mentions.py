"""Finds the words of a text that may be paths. Only the working tree can tell which of them are."""

from __future__ import annotations

import os

from setup_cli.base.homes import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from setup_cli.base.projects import Project
    from setup_cli.memory.types import Episode

_MOST = 40
_LONGEST = 300
_SEPARATORS = str.maketrans(dict.fromkeys("`\"',;<>|=!?{}“”‘’«»„…—，。、；：！？（）「」『』【】", " "))
# Nearly all of a project's code is in one of these, so naming it says nothing about a file.
_HOLD_EVERYTHING = ("src", "source", "sources", "lib", "app", "apps", "packages", "pkg")


def named_in(text: str) -> list[str]:
    """Return each possible path, with forward slashes. One that is surely a folder ends with a slash."""
    text = text.replace("\\", "/").replace("](", " ")
    words = text.translate(_SEPARATORS).split()
    found = [word for word in words if "." in word or "/" in word or "file" in word]
    if " folder" in text or " director" in text:
        pairs = zip(words, words[1:], strict=False)  # noqa: RUF007
        found += [f"{word.rstrip('/')}/" for word, then in pairs if then.startswith(("folder", "directory"))]
    # Only quotes hold a path with spaces together.
    found += [span for quote in '`"' for span in text.split(quote)[1::2] if " " in span and _has_extension(span)]
    paths = (_path(part) for word in found if len(word) <= _LONGEST for part in _parts(word))
    return list(dict.fromkeys(filter(None, paths)))[:_MOST]


def readings(mention: str, episode: Episode, project: Project) -> list[str]:
    """The paths from the top of the working tree that it may mean, likeliest first. One outside it stays absolute."""
    path = mention.rstrip("/")
    whole = os.path.expanduser(path) if path.startswith("~/") else path
    if os.path.isabs(whole):
        whole = os.path.normpath(whole)
        tops = [top for top in (project.root, *project.folders) if top and is_within(whole, top)]
        if tops:
            return [whole[len(tops[0]) :].replace(os.sep, "/").strip("/")]
        return [whole.replace(os.sep, "/")]
    folder = episode.get("folder", "")
    return [f"{folder}/{path}", path] if folder else [path]


def _parts(word: str) -> list[str]:
    """Chinese and Japanese put no space around a name. They can also be part of it."""
    if word.isascii():
        return [word]
    runs = "".join(" " if character >= "\u2e80" else character for character in word).split()
    return [word, *(run for run in runs if not run.endswith("/"))] if _has_extension(word) else runs


def _path(word: str) -> str:
    if "://" in word:
        return ""
    word = word.lstrip("([*@").rstrip(")]*.:")
    word = word[:2] + word[2:].partition(":")[0].partition("#")[0]  # A line's number may follow, and a drive precede.
    if "*" in word:
        word = word.partition("*")[0].rpartition("/")[0] + "/"
    while word.startswith(("./", "../")):
        word = word.partition("/")[2]
    if word.strip("/").lower() in _HOLD_EVERYTHING or not word.strip("/.~") or "/../" in word:
        return ""
    is_like_makefile = word[0].isupper() and word.endswith("file")
    return word if "/" in word or word[0] == "." or is_like_makefile or _has_extension(word) else ""


def _has_extension(word: str) -> bool:
    stem, _, ending = word.rpartition(".")
    return bool(stem) and len(ending) <= 12 and ending.isascii() and ending.isalnum() and not ending.isdigit()
