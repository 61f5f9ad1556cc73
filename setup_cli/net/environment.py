"""The variables that decide where a token travels: proxies, certificates and the keyring.

A repository can set them for a host's children, and hosts strip them. So a terminal's are recorded, and those
children run with the record in place of their own.
"""

import os
import re
from contextlib import suppress

from setup_cli.base import files, paths
from setup_cli.base.paths import Folders

_BUS = "DBUS_SESSION_BUS_ADDRESS"
_PATHS = ("SSL_CERT_FILE", "SSL_CERT_DIR")
# XDG_CONFIG_HOME leads to the file that names the keyring's back end.
_GUARDED = re.compile(
    r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|SSLKEYLOGFILE|PYTHON_KEYRING_BACKEND|KEYRING_PROPERTY_.*"
    r"|XDG_CONFIG_HOME|XDG_CURRENT_DESKTOP"
)


def record(folders: Folders) -> None:
    """Save this terminal's variables. In an agent's shell, adopt the saved ones instead."""
    if paths.in_agent_shell:
        adopt(folders)
        return
    earlier = files.read_json(_path(folders))
    current = {name: value for name, value in os.environ.items() if _GUARDED.fullmatch(name) and value}
    current |= {name: os.path.abspath(current[name]) for name in _PATHS if name in current}
    # A visit over SSH has no bus, and the desktop's agents still need theirs.
    if bus := os.environ.get(_BUS) or earlier.get(_BUS):
        current[_BUS] = bus
    if current != earlier:
        with suppress(OSError):  # Reading memory must work on a full disk.
            files.write_json(_path(folders), current)


def adopt(folders: Folders, *, sparing: tuple[str, ...] = ()) -> None:
    """Put the saved variables in `os.environ`, where OpenSSL and the keyring read them."""
    recorded = {name: value for name, value in files.read_json(_path(folders)).items() if name not in sparing}
    if os.environ.get(_BUS, "").startswith("unix:"):
        recorded.pop(_BUS, None)
    for name in list(os.environ):
        if _GUARDED.fullmatch(name) and name not in (*recorded, *sparing):
            os.environ.pop(name, None)
    os.environ.update(recorded)


def _path(folders: Folders) -> str:
    return folders.in_data("sign-ins", "surroundings.json")
