"""What else a busy store holds: turns and statements in a programmer's words, about none of the labelled subjects.

Half is made from templates. Half is the docstrings of the running Python's standard library, whose wide and natural
vocabulary meets a prompt's words by chance, as templates cannot.
"""

import random
import re
import sysconfig
from pathlib import Path

from setup_cli.memory import notes

AREAS = """
    billing shipping inventory profile admin dashboard catalog wishlist referral audit coupon warehouse supplier review
    subscription notification ticket survey payroll booking loyalty returns forecast contract vendor approval roster
    quote ledger campaign gallery comment invitation workspace report order customer account payment product
""".split()  # noqa: SIM905
PARTS = """
    endpoint form page table query worker handler model component service serializer cache job script view controller
    client schema modal list filter importer validator route template hook store queue index config
""".split()  # noqa: SIM905
TURNS = [
    ("Fix the failing test in the {a} {p}", "The fixture lacked a {b} id. I added one and the tests pass."),
    ("The {a} {p} returns 500", "A null {b} reached the {q}. It now returns 404 with a clear error message."),
    (
        "Add a status field to the {a} {p}",
        "I added the column with a default, wrote the migration and updated the {q}.",
    ),
    ("Refactor the {a} {p}", "I split the file into smaller functions and moved the shared code to the {b} {q}."),
    ("Why is the {a} {p} slow?", "It called the {b} {q} in a loop. I batched the requests, which halved the time."),
    ("Rename the {a} {p}", "I renamed the class, updated the imports and ran the linter."),
    ("Write unit tests for the {a} {p}", "I covered empty input, a missing {b} and the happy path. All are green."),
    ("Review my change to the {a} {p}", "The logic is right, but the {q} swallows an exception. I left a comment."),
    (
        "The button on the {a} {p} does nothing",
        "Its click handler read stale state. I fixed it and checked in the browser.",
    ),
    ("Make the {a} {p} work on a narrow screen", "The layout now wraps, and the header and footer keep their size."),
    ("Add sorting to the {a} {p}", "It takes a sort parameter and orders by date by default. The {q} shows an arrow."),
    ("Document the {a} {p}", "I wrote a short guide with an example request and response, linked from the README."),
    ("The {a} {p} times out", "The {b} server was slow to answer. I set a timeout of {n} seconds and one retry."),
    ("Remove the old {a} {p}", "I deleted it with its unused helpers and settings. The build still passes."),
    ("TypeError in the {a} {p}", "The {b} value was undefined on first render. I added a guard and a type for it."),
    ("Only managers should see the {a} {p}", "I added a permission check, and other users get 403."),
    (
        "Commit the {a} work and open a pull request",
        "I pushed the branch {a}-{p} and opened the pull request. CI is running.",
    ),
    (
        "Validate the input of the {a} {p}",
        "Names are limited to {n} characters, and a bad row gives a warning in the log.",
    ),
    ("Upgrade the library behind the {a} {p}", "The new version changed one method's signature. I updated both calls."),
    (
        "The count on the {a} {p} is wrong",
        "The join repeated each {b}. I grouped by id, and the total matches the database.",
    ),
]
STATEMENTS = [
    "The {a} {p} is owned by the {b} team.",
    "The {a} {p} reads its settings from config/{b}.yaml.",
    "We decided to keep the {a} {p} separate from the {b} {q}.",
    "Deploy the {a} {p} before the {b} {q}, which depends on it.",
    "The {a} {p} keeps at most {n} items in memory.",
]
TURNS_A_SESSION = 8


def generate(count, seed=0):
    """Each is a text and its session, which is empty for a statement."""
    chance = random.Random(seed)
    prose = _docstrings()
    chance.shuffle(prose)
    for number in range(count):
        (a, b), (p, q) = chance.sample(AREAS, 2), chance.sample(PARTS, 2)
        blanks = {"a": a, "b": b, "p": p, "q": q, "n": chance.randint(2, 90)}
        if number % 10 == 0:
            yield chance.choice(STATEMENTS).format(**blanks), ""
            continue
        if number % 2 and prose:
            asked, answered = f"What does this part of the {a} {p} do?", prose.pop()
        else:
            asked, answered = (part.format(**blanks) for part in chance.choice(TURNS))
        files = [f"src/{a}/{p}.{chance.choice(['py', 'ts'])}"][: chance.randint(0, 1)]
        yield notes.write(asked, answered, is_finished=True, files=files), f"filler-{number // TURNS_A_SESSION}"


def _docstrings():
    library = Path(sysconfig.get_path("stdlib"))
    paths = [*library.glob("*.py"), *library.glob("*/*.py")]
    sources = (path.read_text(errors="replace") for path in paths if path.parent.name not in ("test", "site-packages"))
    found = {
        " ".join(text.split())[:600] for source in sources for text in re.findall(r':\s+"""([^"]{40,})"""', source)
    }
    return sorted(found)
