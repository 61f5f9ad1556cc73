"""Recall@5 of `Engine.search` on conversations with labelled evidence. docs/contributing/quality.md has the method.

Made for LoCoMo (Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang, 2024; snap-research/LoCoMo; CC BY-NC 4.0),
which is not part of this project.

The file is a gzipped JSON list of conversations. Each has `episodes` (`text`, `source`, `session`, `created_at`) and
`questions` (`text`, and as `evidence` the sources that answer it).
"""

import argparse
import gzip
import json
import sys
from pathlib import Path
from statistics import mean

from setup_cli.memory import episodes, sqlite
from setup_cli.memory.engine import Engine
from setup_cli.memory.model import CONVERSATION, Viewer

TUNING_CONVERSATIONS = 3
TARGET = 0.64


def recalls(conversation):
    engine = Engine(sqlite.open_empty(), Viewer())
    engine.put(
        [
            {**episodes.statement(turn["text"], "p", source=turn["source"], kind=CONVERSATION), "id": f"{number:016x}"}
            | {"session": turn["session"], "created_at": turn["created_at"]}
            for number, turn in enumerate(conversation["episodes"])
        ]
    )
    for question in conversation["questions"]:
        found = {episode["source"] for episode in engine.search(question["text"], ["p"], 5)}
        yield mean(source in found for source in question["evidence"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a gzipped JSON list of conversations")
    parser.add_argument("--tuning", action="store_true", help="leave the held-out conversations unseen")
    options = parser.parse_args()
    conversations = json.loads(gzip.decompress(options.data.read_bytes()))
    parts = {"Tuning": conversations[:TUNING_CONVERSATIONS]}
    if not options.tuning:
        parts["Held out"] = conversations[TUNING_CONVERSATIONS:]
    shares = {name: [share for each in part for share in recalls(each)] for name, part in parts.items() if part}
    shares["All"] = [share for part in shares.values() for share in part]
    print("| Conversations | Questions | Recall@5 |\n|---|---|---|")
    for name, part in shares.items():
        print(f"| {name} | {len(part)} | {mean(part):.3f} |")
    sys.exit(min(map(mean, shares.values())) < TARGET)


if __name__ == "__main__":
    main()
