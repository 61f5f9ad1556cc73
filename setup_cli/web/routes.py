"""The pages that are the same wherever they are served."""

from starlette.responses import Response

from setup_cli.base.errors import MemstoreError
from setup_cli.web import conversations, memories, one_memory, review
from setup_cli.web.visit import Page, Visit

# By method and name.
PAGES: dict[tuple[str, str], Page] = {
    ("GET", "memories"): memories.listing,
    ("GET", "add"): one_memory.add_form,
    ("POST", "add"): one_memory.add,
    ("GET", "memory"): one_memory.show,
    ("POST", "memory"): one_memory.save,
    ("POST", "mark"): one_memory.mark,
    ("GET", "forget"): memories.forget_preview,
    ("POST", "forget"): memories.forget,
    ("GET", "conversations"): conversations.listing,
    ("GET", "conversation"): conversations.show,
    ("POST", "rate"): conversations.rate,
    ("GET", "review"): review.show,
    ("GET", "team"): memories.shared,
}


def answer(page: Page, visit: Visit) -> Response:
    try:
        return page(visit)
    except MemstoreError as error:
        status = getattr(error, "status", 400)
        if status in (401, 503):  # The server has its own answers to these.
            raise
        return visit.show("problem.html", status, problem=getattr(error, "message", str(error)))
