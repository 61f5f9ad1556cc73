"""Templates and static files as responses, with the headers that every page needs."""

from functools import cache
from importlib.resources import files
from zlib import crc32

import jinja2
from jinja2.runtime import Context
from starlette.responses import HTMLResponse, Response

from setup_cli import hosts
from setup_cli.base import clock, dates
from setup_cli.base.text import condensed, counted
from setup_cli.memory import model, revising
from setup_cli.memory.notes import Note

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
STATIC_TYPES = {"pages.css": "text/css", "pages.js": "text/javascript", "icon.svg": "image/svg+xml"}
DONE = {
    "added": "Remembered.",
    "proposed": "Proposed. It is yours alone until an admin approves it.",
    "saved": "Saved. Agents get it as it is now.",
    "replacing": "Saved. It replaces a rule that said otherwise.",
    "wrong": "Marked wrong. Your agents are not told it again; Review lists it, should you change your mind.",
    "withdrawn": "Marked wrong. Nobody's agents in the team are told it again; Review lists it.",
    "pinned": "Pinned. It opens every conversation where it applies.",
    "unpinned": "It is no longer pinned.",
    "right": "Agents can be told it again.",
    "accepted": "Accepted as a rule.",
    "settled": "Noted: both hold.",
    "confirmed": "Noted: it still holds.",
    "forgotten": "Forgotten.",
    "rated": "Rated. Later conversations learn from it.",
    "paused": "Capture is paused. Recall goes on.",
    "resumed": "Capture is on again.",
    "connected": "Connected. Restart the agent, and see below for anything that is left to do.",
    "disconnected": "Disconnected. Its memories stay.",
    "changed": "Done.",
}


def page(template: str, status: int, **values: object) -> Response:
    return HTMLResponse(_templates().get_template(template).render(values), status, HEADERS)


def static(name: str) -> Response:
    headers = HEADERS | {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(_static(name), media_type=STATIC_TYPES[name], headers=headers)


@cache
def _static(name: str) -> bytes:
    return files(__package__).joinpath("static", name).read_bytes()


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    found = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False)
    found.filters |= {
        "age": clock.age,
        "local": dates.local,
        "agent": hosts.title_of,
        "condensed": condensed,
        "counted": counted,
        "kind": model.own_kind,
        "note": Note,
        "place": _project_shown,
    }
    found.globals |= {
        "DONE": DONE,
        "model": model,
        "is_a_statement": revising.is_a_statement,
        "versioned": lambda name: f"{name}?v={crc32(_static(name)):x}",
    }
    return found


@jinja2.pass_context
def _project_shown(context: Context, name: str) -> str:
    """Its last two parts, which is what people call it, unless another project has the same."""
    if name == model.GENERAL:
        return "Every project" if context["place"].is_local else f"Every project of {context['place'].title}"
    short = _last_parts(name)
    return name if any(each != name and each.endswith(short) for each in context.get("projects", ())) else short


def _last_parts(name: str) -> str:
    return "/".join(name.replace("\\", "/").strip("/").split("/")[-2:])
