"""Reads a statement that names what is given up: "we moved the job queue from RabbitMQ to SQS"."""

import re
from functools import lru_cache

from setup_cli.base.records import Record
from setup_cli.memory.statements import languages
from setup_cli.memory.statements.languages.language import plain

_LONGEST = 400


class Switch(Record):
    old: str
    # Either may be empty: "we no longer use RabbitMQ".
    new: str
    purpose: str
    # It says how things are, and is no order that may be for one task.
    is_settled: bool


@lru_cache(maxsize=4_096)
def switch_in(statement: str) -> Switch | None:
    text = plain(statement.replace("`", ""))
    for language in languages.possible(text) if len(text) <= _LONGEST else ():
        said = language.without_lead(language.lasting.cut_from(text))
        if objection := language.objection.opens(said):
            said = language.without_lead(said[objection.end() :])
        for form in (*language.switched, *language.switching):
            if found := form.opens(said):
                old, new, *purposes = (found.groupdict().get(part) or "" for part in ("old", "new", "what", "purpose"))
                purpose = re.sub(r"^(?:the|our) ", "", " ".join(purposes).strip().lower())
                return Switch(old.lower(), new.lower(), purpose, form in language.switched)
    return None
