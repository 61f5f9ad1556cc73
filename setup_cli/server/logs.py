"""The server's log: one JSON object a line, on stderr. It holds no token, query string or memory text."""

import json
import logging

from setup_cli.base import clock, log

_log = logging.getLogger("memstore")


def event(name: str, level: int = logging.INFO, **fields: object) -> None:
    _log.log(level, name, extra={"fields": fields})


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _log.setLevel(logging.INFO)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {"time": clock.stamp(record.created), "level": record.levelname.lower()}
        if record.name == _log.name:
            line |= {"event": record.msg, **getattr(record, "fields", {})}
        else:
            # A library's message may quote a request, so only its place is kept.
            line |= {"event": "library", "logger": record.name, "at": f"{record.funcName}:{record.lineno}"}
        if record.exc_info and record.exc_info[1]:
            line["error"] = log.describe(record.exc_info[1])
        return json.dumps(line)
