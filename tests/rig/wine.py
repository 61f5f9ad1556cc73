"""Windows' Python under Wine, beside PowerShell for Linux. Each can start the other, as they do on Windows.

Wine's own powershell.exe is an empty stub, and Linux cannot start a .exe. So PowerShell's profile hands each .exe to
Wine, and a pwsh.exe on Wine's PATH hands its arguments to a server in the test's process, which runs PowerShell.
"""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import threading
import zipfile
from pathlib import Path
from socketserver import ThreadingMixIn
from xmlrpc.server import SimpleXMLRPCServer

from tests.rig import programs
from tests.rig.programs import CONDA

WHEELS = Path(sys.prefix, "wheels")
USER = "Zoë O'Neil"
# Debian's Wine has no preloader. Now and then a heap that Linux places at random covers a page that Windows needs,
# and the program exits 1 before it has begun. Child processes inherit the fixed addresses.
WINE = ["setarch", "--addr-no-randomize", "wine"]

# After PowerShell has found the program by its own rules.
_PROFILE = """
$ExecutionContext.InvokeCommand.PostCommandLookupAction = {
    if ($args[1].Command.Path -like '*.exe') {
        $env:RIG_EXE = $args[1].Command.Path
        $args[1].Command = $ExecutionContext.InvokeCommand.GetCommand('in-wine', 'Application')
    }
}
"""
_IN_WINE = r"""#!{python} -I
import os, sys
words = [os.environ.pop("RIG_EXE", {default!r}), *sys.argv[1:]]
def windows(word):
    return (word.replace({drive_c!r}, "C:") if word.startswith({drive_c!r}) else "Z:" + word).replace("/", "\\")
os.execvp({wine[0]!r}, [*{wine!r}, *(windows(word) if word.startswith("/") else word for word in words)])
"""
_POWERSHELL = """#!/bin/sh
[ "$1" != -NoProfile ] || shift
XDG_CONFIG_HOME={folder} XDG_CACHE_HOME={folder} XDG_DATA_HOME={folder} exec {pwsh} -NoLogo "$@"
"""
_PWSH_EXE = """
import json, os, sys, xmlrpc.client
stdin = sys.stdin.buffer.read() if "-Command" in sys.argv else b""
ours = {{name: value for name, value in os.environ.items() if name.startswith("MEMSTORE_")}}
order = json.dumps([sys.argv[1:], ours])
code, out, errors = xmlrpc.client.ServerProxy({url!r}, use_builtin_types=True).run(order, stdin)
sys.stdout.buffer.write(out)
sys.stderr.buffer.write(errors)
sys.exit(code)
"""


class _Server(ThreadingMixIn, SimpleXMLRPCServer):
    daemon_threads = True


class Windows:
    def __init__(self, folder):
        self.drive_c = folder / "wine" / "drive_c"
        self.home = self.drive_c / "users" / USER
        self.program = self.home / ".local/bin/memstore.exe"
        self.cwd = folder
        self._tools = folder / "tools"
        self.env = {
            "HOME": str(self.home),
            "USER": USER,
            "PATH": f"{self._tools}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
            "WINEPATH": f"Z:{self._tools / 'windows'}".replace("/", "\\"),
        }

    def powershell(self, line, **options):
        return self._run([self._tools / "powershell", "-NonInteractive", "-Command", line], **options)

    def powershell_file(self, script, *arguments, **options):
        return self._run([self._tools / "powershell", "-NonInteractive", "-File", script, *arguments], **options)

    def exe(self, program, *arguments, env=None, **options):
        return self._run([self._tools / "in-wine", *arguments], env={"RIG_EXE": str(program), **(env or {})}, **options)

    def memstore(self, *arguments, **options):
        return self.exe(self.program, *arguments, **options)

    def python(self, code, *arguments, **options):
        """In the environment that install.ps1 made."""
        root = self.home / ".local/share/memstore-cli"
        python = root / (root / "current").read_text() / "Scripts/python.exe"
        return self.exe(python, "-I", "-c", code, *arguments, **options)

    def started(self, *arguments):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([*WINE, self.program, *arguments], env=self.env, cwd=self.cwd, **streams)

    def on_linux(self, text):
        """A Windows path as this system names it. Other text stays."""
        if not re.match(r"[CZ]:\\", text):
            return text
        return (str(self.drive_c) if text[0] == "C" else "") + text[2:].replace("\\", "/")

    def _run(self, command, *, stdin="", env=None, expect=0):
        env = self.env | (env or {})
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, env=env, cwd=self.cwd, timeout=900)
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert expect in (None, done.returncode), f"exit {done.returncode}: {said}"
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def _run_for_wine(self, order, stdin):
        arguments, variables = json.loads(order)
        command = [self._tools / "powershell", *map(self.on_linux, arguments)]
        env = {name: self.on_linux(value) for name, value in variables.items()}
        done = self._run(command, stdin=stdin.decode(), env=env, expect=None)
        return done.returncode, done.stdout.encode(), done.stderr.encode()

    def lay_out(self, url=None):
        python = str(CONDA / "windows/python.exe")
        in_wine = _IN_WINE.format(python=sys.executable, wine=WINE, default=python, drive_c=str(self.drive_c))
        powershell = _POWERSHELL.format(pwsh=CONDA / "powershell/bin/pwsh", folder=self._tools / "own")
        (self._tools / "windows").mkdir(parents=True)
        for name, text in (("in-wine", in_wine), ("powershell", powershell)):
            (self._tools / name).write_text(text)
            (self._tools / name).chmod(0o755)
        (self._tools / "py").write_text(f'#!/bin/sh\nRIG_EXE={python} exec in-wine "$@"\n')
        (self._tools / "py").chmod(0o755)
        profile = self._tools / "own/powershell/profile.ps1"
        profile.parent.mkdir(parents=True)
        profile.write_text(_PROFILE)

        # As pip makes a command: distlib's launcher, a first line, and the script in an archive.
        script = io.BytesIO()
        with zipfile.ZipFile(script, "w") as archive:
            archive.writestr("__main__.py", _PWSH_EXE.format(url=url))
        launcher = zipfile.Path(next(WHEELS.glob("distlib-*")), "distlib/t64.exe").read_bytes()
        first_line = f"#!Z:{python}\n".replace("/", "\\").encode()
        (self._tools / "windows/pwsh.exe").write_bytes(launcher + first_line + script.getvalue())

    def _boot(self):
        quiet = {"env": self.env | {"HOME": str(self.cwd)}, "check": True}
        quiet |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        os.mkdir(self.env["WINEPREFIX"])
        # Started here, so that Wine's own services hold no test's pipes.
        subprocess.run(["wineserver", "--persistent"], **quiet)
        subprocess.run([*WINE, "wineboot", "--init"], **quiet)
        subprocess.run([*WINE, "winecfg", "-v", "win10"], **quiet)
        # A file, since a plugin's launcher drops pip's variables.
        (self.home / "pip").mkdir()
        (self.home / "pip/pip.ini").write_text(f"[global]\nno-index = true\nfind-links = Z:{WHEELS}\n")


@contextlib.contextmanager
def running(folder):
    programs.require_offline()
    windows = Windows(folder)
    with _Server(("127.0.0.1", 0), logRequests=False, use_builtin_types=True) as server:
        server.register_function(windows._run_for_wine, "run")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        windows.lay_out(f"http://127.0.0.1:{server.server_address[1]}")
        try:
            windows._boot()
            yield windows
        finally:
            subprocess.run(["wineserver", "--kill"], env=windows.env)
            server.shutdown()
