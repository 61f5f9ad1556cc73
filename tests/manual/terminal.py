"""Runs a command in a terminal, as the manual's reader does."""

import contextlib
import os
import pty
import re
import select
import subprocess
import termios

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\r")


def run(user, arguments, answers):
    """Return the screen. `answers` maps a pattern to a function of its match, which returns what to type."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 200))
    env = user.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    output, screen, waiting = b"", "", dict(answers)
    with subprocess.Popen([user.program, *arguments], env=env, cwd=user.repo, **streams) as process:
        os.close(theirs)
        try:
            while more := _read(ours, screen):
                output += more
                screen = _ESCAPES.sub("", output.decode(errors="replace"))
                for pattern in list(waiting):
                    if found := re.search(pattern, screen):
                        os.write(ours, waiting.pop(pattern)(found).encode())
            assert process.wait(60) == 0, screen
        finally:
            process.kill()
            os.close(ours)
    return screen


def _read(terminal, screen):
    assert select.select([terminal], [], [], 120)[0], f"The command waits for something:\n{screen}"
    with contextlib.suppress(OSError):  # Linux's way to say that the command has ended.
        return os.read(terminal, 65536)
