"""Recall and precision on model-labelled coding memories. docs/contributing/quality.md has the method."""

import argparse
import sys
import tomllib
from collections import Counter
from pathlib import Path

import recall_filler

from setup_cli.memory import episodes, notes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import CONVERSATION, Viewer

PARTS = ("tuning", "held_out")
SIZES = (10, 100, 1_000, 10_000)
STYLES = ("named", "reworded", "long")
PROJECT = "shop"
SILENCE_TARGET = 0.85


def labelled(part):
    return tomllib.loads((Path(__file__).with_name("recall_data") / f"{part}.toml").read_text(encoding="utf-8"))


def text_of(memory):
    return memory.get("text") or notes.write(
        memory["asked"], memory["answered"], is_finished=True, files=memory["files"]
    )


def store(memories, size):
    """The labelled memories are spread evenly through the filler, and a labelled turn joins a session of it."""
    entries = list(recall_filler.generate(size - len(memories))) if size > len(memories) else []
    for number, memory in enumerate(memories):
        position = number * size // len(memories)
        session = "" if "text" in memory else f"filler-{(position - number) // recall_filler.TURNS_A_SESSION}"
        entries.insert(position, (text_of(memory), session))
    engine = Engine(sqlite.open_empty(), Viewer())
    plain = episodes.statement("-", PROJECT, source="benchmark")
    with engine.database.transaction():
        for number, (text, session) in enumerate(entries):
            kind = CONVERSATION if session else "note"
            engine.write({**plain, "id": f"{number:016x}", "text": text, "session": session, "kind": kind})
    return engine


def stores(part, size):
    memories = labelled(part)["memories"]
    groups = [memories[start : start + size] for start in range(0, len(memories), size)]
    return [(store(group, size), group) for group in groups]


def measure(part, size):
    """Each figure is a share of prompts."""
    hits, tries = Counter(), Counter()

    def count(is_hit, *figures):
        tries.update(figures)
        hits.update(figures if is_hit else ())

    for engine, memories in stores(part, size):
        for prompt in labelled(part)["unrelated"]:
            count(not engine.relevant(prompt, [PROJECT], not_from_session=None), "silent")
        for memory in memories:
            for style, prompt in zip(STYLES, memory["prompts"], strict=True):
                offered = engine.relevant(prompt, [PROJECT], not_from_session=None)[:5]
                count(text_of(memory) in [episode["text"] for episode in offered], "offered", style)
                count(text_of(memory) in [episode["text"] for episode in engine.search(prompt, [PROJECT], 5)], "found")
    return {figure: hits[figure] / tries[figure] for figure in tries}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, help="measure only this part")
    only = parser.parse_args().part
    figures = ("silent", "offered", *STYLES, "found")
    print(f"| Part | Memories | {' | '.join(figures)} |\n{'|---' * (len(figures) + 2)}|")
    is_met = True
    for part in [only] if only else PARTS:
        for size in SIZES:
            shares = measure(part, size)
            is_met &= shares["silent"] >= SILENCE_TARGET
            print(f"| {part} | {size:,} | {' | '.join(f'{shares[figure]:.2f}' for figure in figures)} |")
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
