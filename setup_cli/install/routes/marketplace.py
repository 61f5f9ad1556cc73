"""The marketplace that `plugin build` writes: a plugin for each host, and one for ChatGPT."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from setup_cli.base.errors import MemstoreError
from setup_cli.base.files import read_json
from setup_cli.hosts import HOSTS, chatgpt, plugin
from setup_cli.hosts.config import dig, listed
from setup_cli.hosts.wanted_files import OwnFile
from setup_cli.install.program import source_files
from setup_cli.install.routes import bundle


def files(folder: Path, source: dict[str, str]) -> list[OwnFile]:
    """`source` is where the launcher gets the program: a `server` (with an `org`), a `git` URL or a `checkout`."""
    found: list[OwnFile] = []
    for host in HOSTS:
        if packaged := plugin.of(host):
            place = f"plugins/{host.name}"
            found += [*packaged.listing(folder, place), *bundle.files(packaged, folder / place, source)]
    return chatgpt.added_to(found, folder, source["server"]) if "server" in source else found


def own_source(folder: Path) -> dict[str, str]:
    """Where this program came from. A marketplace inside a checkout finds that by itself, wherever it is cloned."""
    if is_checkout(folder):
        return {}
    origin = source_files.direct_url()
    url = urlsplit(origin.get("url", ""))
    if origin.get("vcs_info", {}).get("vcs") == "git":
        # In an SSH address the name is the account; anywhere else it may be a token.
        name = f"{url.username}@" if url.scheme == "ssh" and url.username else ""
        return {"git": f"{url.scheme}://{name}{url.netloc.rpartition('@')[2]}{url.path}"}
    checkout = Path(url2pathname(url.path))
    return {"checkout": str(checkout)} if url.scheme == "file" and is_checkout(checkout) else {}


def differences(folder: Path, wanted: list[OwnFile]) -> dict[Path, bytes | None]:
    """The new content of each file that is out of date; None for one that an earlier build left behind."""
    changes: dict[Path, bytes | None] = {
        file.path: file.content for file in wanted if not file.path.is_file() or file.path.read_bytes() != file.content
    }
    ours = [*(host.name for host in HOSTS if plugin.of(host)), chatgpt.FOLDER]
    present = {path for name in ours for path in (folder / "plugins" / name).rglob("*") if not path.is_dir()}
    return changes | dict.fromkeys(sorted(present - {file.path for file in wanted}))


def write(folder: Path, changes: dict[Path, bytes | None]) -> None:
    """Make the changes, unless one would touch a file that no earlier build wrote."""
    for path in filter(Path.exists, changes):
        if not _is_built(folder, path):
            raise MemstoreError(
                f"{path} is not from an earlier build, so nothing was written. Move it, or use another folder."
            )
    for path, content in changes.items():
        path.unlink(missing_ok=True)
        if content is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    for parent in sorted({parent for path in changes for parent in path.parents if folder in parent.parents})[::-1]:
        if parent.is_dir() and not any(parent.iterdir()):
            parent.rmdir()


def _is_built(folder: Path, path: Path) -> bool:
    top, name, *rest = path.relative_to(folder).parts
    if top != "plugins":
        listing = read_json(str(path))
        offered = [str(dig(entry, "name")) for entry in listed(listing, "plugins")]
        return listing.get("name") == plugin.NAME and all(each.startswith(plugin.NAME) for each in offered)
    if rest[:1] == ["skills"]:
        return len(rest) > 2 and rest[1].startswith(plugin.NAME)
    known = {file.path for file in files(folder, {"server": ""})}
    return path in known and any((folder / top / name / "skills").glob(f"{plugin.NAME}-*"))


def is_checkout(folder: Path) -> bool:
    return (folder / "install.sh").is_file() and (folder / "setup_cli" / "main.py").is_file()
