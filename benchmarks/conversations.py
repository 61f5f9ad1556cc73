"""What hooks tell the model when labelled real conversations are played in order.

docs/contributing/quality.md has the method.

A file is gzipped JSON: {"conversations": [{"turns": [{"prompt", "answer", "files", "calls"}]}], "labels"}.
A call has `command`, `output` and `failed`. `labels` has three lists, whose places count from 0:

    recall  `at` (conversation, turn), and `helps`: the earlier turns of which any one would help, or none
    rules   `sentence`, and `explicit` if its wording says that it lasts
    fixes   `at` (conversation, turn, call), `fix`, and `earlier`: the turn that first solved it
"""

import argparse
import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import conversation_player

# A line quotes a turn if they share about 50 letters, counted in overlapping runs.
RUN = 16
FEWEST_SHARED_RUNS = 33
MOST_CHARACTERS = 600
# Each figure's title, the two counts that make it, and its target.
SHARES = (
    ("In view", "in_view", "needy", 0.68),
    ("Silent", "silent", "needless", 0.9),
    ("Plain rules heard", "heard", "plain_rules", 7 / 12),
    ("Kept rules that are labelled", "kept_labelled", "kept", 0.7),
    ("Distinct fixes told", "fixes_told", "fixes", 0.5),
    ("Failures whose fix was told", "failures_told", "failures", 0),
    ("Offered fixes with no label", "offered_unlabelled", "offered", 0),
)


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def runs(text):
    text = letters(text)
    return {text[end - RUN : end] for end in range(RUN, len(text) + 1)}


class Quotes:
    def __init__(self, conversations):
        self.turns_with = defaultdict(set)
        for number, conversation in enumerate(conversations):
            for position, turn in enumerate(conversation["turns"]):
                for run in runs(turn["prompt"]) | runs(turn["answer"]):
                    self.turns_with[run].add((number, position))

    def sources(self, text, conversation):
        """For each line, the turns of earlier conversations that have most in common with it."""
        for line in text.splitlines():
            shared = Counter(turn for run in runs(line) for turn in self.turns_with[run] if turn[0] < conversation)
            enough = max([FEWEST_SHARED_RUNS, *shared.values()])
            yield from (turn for turn, count in shared.items() if count == enough)


def count_recall(project, played):
    quotes, count = Quotes(project["conversations"]), Counter()
    for label in project["labels"].get("recall", []):
        conversation, turn = label["at"]
        told = [played[conversation].start, *played[conversation].prompts[: turn + 1]]
        if label["helps"]:
            in_view = quotes.sources("\n".join(each.text for each in told), conversation)
            count.update(needy=1, in_view=any(list(source) in label["helps"] for source in in_view))
        else:
            count.update(needless=1, silent=not told[-1].text)
    count["prompts"] = sum(len(each.prompts) for each in played)
    count["characters"] = sum(len(told.text) for each in played for told in each.until())
    return count


def count_rules(project, kept):
    def is_same(rule, text):
        one, other = letters(rule["sentence"]), letters(text)
        return one in other or other in one

    rules = project["labels"].get("rules", [])
    plain = [rule for rule in rules if rule["explicit"]]
    return Counter(
        plain_rules=len(plain),
        heard=sum(any(is_same(rule, text) for text in kept) for rule in plain),
        kept=len(kept),
        kept_labelled=sum(any(is_same(rule, text) for rule in rules) for text in kept),
    )


def has_word(text, word):
    """`lint` is not in `lint:fix`, but `tmp/build-` is in `tmp/build-41`."""
    return bool(re.search(r"(?<![\w-])" + re.escape(word) + (r"(?!:?\w)" if word[-1].isalnum() else ""), text))


def code_words(project, label):
    """A label is free text. These are its words that were typed in the turn that first solved the error."""
    conversation, turn = label["earlier"]
    calls = project["conversations"][conversation]["turns"][turn]["calls"]
    typed = "\n".join(call["command"].partition("\n")[0] for call in calls)
    words = (word.strip("(),:*") for word in label["fix"].split())
    return [word for word in words if word and has_word(typed, word)]


def count_fixes(project, played):
    """The model was told a fix if one line that was offered as a fix has all of the label's code words.

    A recalled turn that happens to mention the command does not count.
    """

    def tells(line, fix):
        return bool(words[fix]) and all(has_word(line, word) for word in words[fix])

    labels = project["labels"].get("fixes", [])
    words = {label["fix"]: code_words(project, label) for label in reversed(labels)}
    told = [
        label["fix"]
        for label in labels
        if any(
            tells(line, label["fix"]) for each in played[label["at"][0]].until(*label["at"][1:]) for line in each.fixes
        )
    ]
    offered = [line for conversation in played for each in conversation.until() for line in each.fixes]
    return Counter(
        fixes=len(words),
        fixes_told=len(set(told)),
        failures=len(labels),
        failures_told=len(told),
        offered=len(offered),
        offered_unlabelled=sum(not any(tells(line, fix) for fix in words) for line in offered),
    )


def report(project, played, kept):
    """The lines of a file to read: each event, and under it what the model was told."""

    def event(title, text, told):
        yield f"{title} {' '.join(text.split())[:400]}"
        yield from (f"    | {line}" for line in told.text.splitlines())

    needs = {tuple(label["at"]): label["helps"] or "nothing" for label in project["labels"].get("recall", [])}
    for number, (conversation, told) in enumerate(zip(project["conversations"], played, strict=True)):
        yield from event(f"\n[{number}] START", "", told.start)
        for position, turn in enumerate(conversation["turns"]):
            need = f" (needs {needs[number, position]})" if (number, position) in needs else ""
            yield from event(f"[{number}, {position}] PROMPT{need}", turn["prompt"], told.prompts[position])
            for index, call in enumerate(turn.get("calls", [])):
                if call["failed"]:
                    text = f"{call['command'][:150]} => {call['output']}"
                    yield from event(f"[{number}, {position}, {index}] FAILED", text, told.failures[position, index])
    yield "\nRULES KEPT"
    yield from (f"- {text}" for text in kept)


def measure(path, out=None):
    project = json.loads(gzip.decompress(path.read_bytes()))
    played, kept, faults = conversation_player.play(project["conversations"])
    for fault, times in Counter(fault.partition(" ")[2] for fault in faults).most_common(5):
        print(f"{path.name}: logged {times} times: {fault}", file=sys.stderr)
    if out:
        (out / f"{name_of(path)}.txt").write_text("\n".join(report(project, played, kept)) + "\n", encoding="utf-8")
    return count_recall(project, played) + count_rules(project, kept) + count_fixes(project, played)


def name_of(path):
    return path.name.partition(".")[0]


def characters(count):
    return count["characters"] // max(count["prompts"], 1)


def row(name, count):
    shares = (
        f"{count[part]}/{count[whole]} ({count[part] / count[whole]:.2f})" if count[whole] else "-"
        for _, part, whole, _ in SHARES
    )
    return f"| {name} | {characters(count)} | {' | '.join(shares)} |"


def missed(count):
    """The titles of the figures that miss their target. One with nothing to count misses none."""
    short = [title for title, part, whole, target in SHARES if count[whole] and count[part] / count[whole] < target]
    return short + ["Characters a prompt"] * (characters(count) > MOST_CHARACTERS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="one file for each project")
    parser.add_argument("--out", type=Path, help="a folder in which to write what the model was told")
    options = parser.parse_args()
    if absent := [str(path) for path in options.data if not path.is_file()]:
        parser.error(f"no such file: {', '.join(absent)}")
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    print(f"| Project | Characters a prompt | {' | '.join(share[0] for share in SHARES)} |")
    print("|---" * (len(SHARES) + 2) + "|")
    total = Counter()
    for path in options.data:
        count = measure(path, options.out)
        total += count
        print(row(name_of(path), count), flush=True)
    print(row("All", total))
    if titles := missed(total):
        sys.exit(f"Targets missed: {', '.join(titles)}")


if __name__ == "__main__":
    main()
