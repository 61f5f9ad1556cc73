"""The searches that benchmarks/semantic.py tries, from three kinds of data.

Each source yields a store as it stands, a query, and a function that scores the first five results from 0 to 1.
"""

import gzip
import json
from statistics import mean

import recall_coding

from setup_cli.base.text import condensed
from setup_cli.memory import episodes, notes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import CONVERSATION, Viewer
from setup_cli.worker.turns import MAX_ANSWER, MAX_ASKED

PROJECT = recall_coding.PROJECT


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def turn(number, text, source, session, created_at=""):
    note = episodes.statement(text, PROJECT, source=source, kind=CONVERSATION)
    return note | {"id": f"{number:016x}", "session": session, "created_at": created_at}


def locomo(conversations):
    for conversation in conversations:
        engine = Engine(sqlite.open_empty(), Viewer())
        turns = enumerate(conversation["episodes"])
        engine.put([turn(n, each["text"], each["source"], each["session"], each["created_at"]) for n, each in turns])
        for question in conversation["questions"]:
            yield engine, question["text"], _share_of(question["evidence"])


def real(projects):
    """Each prompt that an earlier turn would help, among the turns of the conversations before its own."""
    for project in projects:
        engine, count = Engine(sqlite.open_empty(), Viewer()), 0
        helps = {tuple(label["at"]): label["helps"] for label in project["labels"]["recall"]}
        for c, conversation in enumerate(project["conversations"]):
            for t, each in enumerate(conversation["turns"]):
                if helpful := helps.get((c, t)):
                    yield engine, each["prompt"], _any_of("source", [f"{a}.{b}" for a, b in helpful])
            for t, each in enumerate(conversation["turns"]):
                asked, answer = condensed(each["prompt"], MAX_ASKED), condensed(each["answer"], MAX_ANSWER)
                text = notes.write(asked, answer, is_finished=True, files=each.get("files", []))
                engine.put([turn(count := count + 1, text, f"{c}.{t}", str(c))])


def coding(stores, style):
    for engine, memories in stores:
        for memory in memories:
            query = memory["prompts"][recall_coding.STYLES.index(style)]
            yield engine, query, _any_of("text", [recall_coding.text_of(memory)])


def unrelated(stores, part):
    """Finding nothing is right."""
    for engine, _ in stores:
        for query in recall_coding.labelled(part)["unrelated"]:
            yield engine, query, lambda found: not found


def _share_of(evidence):
    return lambda found: mean(source in [each["source"] for each in found] for source in evidence)


def _any_of(field, wanted):
    return lambda found: any(each[field] in wanted for each in found)
