"""What every page shares.

Put a page's routes on `page_router()`: it checks each POST's CSRF token, acts on a double click once, and shows a
Refusal as a page.
A template lives in templates/, extends base.html, and builds its forms from the macros in forms.html.
"""

from setup_cli.server.pages.browser import acting, browser_person, redirect, require_sign_in, safe_path, sign_in
from setup_cli.server.pages.guard import is_wanted, page_router
from setup_cli.server.pages.rendering import message, refusal, render

__all__ = [
    "acting",
    "browser_person",
    "is_wanted",
    "message",
    "page_router",
    "redirect",
    "refusal",
    "render",
    "require_sign_in",
    "safe_path",
    "sign_in",
]
