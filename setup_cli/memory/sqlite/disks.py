"""Whether a file is on a disk that other machines can reach."""

import os
import re
import sys
from functools import cache

_MOUNTS = "/proc/self/mountinfo"
_SHARED_KINDS = re.compile(r"nfs.*|cifs|smb.*|9p|afs|ceph|lustre|gpfs|beegfs|ocfs2|gfs2|virtiofs|vboxsf|fuse(\..*)?")


@cache
def is_shared(path: str) -> bool:
    """Every FUSE file system counts as shared: most are network ones, and the name does not tell."""
    real = os.path.realpath(path)
    if sys.platform == "win32":
        return real.startswith("\\\\")  # A mapped drive resolves to its share.
    if sys.platform == "linux":
        return bool(_SHARED_KINDS.fullmatch(_kind_on_linux(real)))
    import subprocess

    # On macOS and the BSDs, this lists only a local disk under its heading.
    return len(subprocess.run(["/bin/df", "-l", real], capture_output=True).stdout.splitlines()) < 2


def _kind_on_linux(path: str) -> str:
    """Empty in a sandbox that hides /proc."""
    if not os.path.exists(_MOUNTS):
        return ""
    with open(_MOUNTS, "rb") as file:
        mounts = [line.split() for line in file]
    kinds = {_unescaped(fields[4]): fields[fields.index(b"-") + 1].decode() for fields in mounts}
    while path not in kinds and path != os.sep:
        path = os.path.dirname(path)
    return kinds.get(path, "")


def _unescaped(folder: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), folder))
