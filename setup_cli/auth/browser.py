"""The user's own browser."""

import os
import sys
import threading
import webbrowser


def is_available() -> bool:
    """Whether a browser can open here. Over SSH it would return to the wrong machine's loopback port."""
    if any(map(os.environ.get, ("SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT"))):
        return False
    has_screen = sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    try:
        return bool((has_screen or os.environ.get("BROWSER")) and webbrowser.get())
    except webbrowser.Error:
        return False


def open_page(url: str) -> None:
    # Some launchers return only when the browser is closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
