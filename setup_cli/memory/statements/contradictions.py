"""Tells whether two rules or decisions contradict each other. Every word and sign counts, and in doubt they do not."""

from setup_cli.memory.statements.claims import Claim, choice_in, claim_of, gives_up
from setup_cli.memory.statements.switches import switch_in

# Ways to do one job, of which a project has one.
RIVALS = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "uv", "poetry", "pipenv"},
    {"tabs", "spaces"},
    {"jest", "vitest", "mocha"},
    {"pytest", "unittest"},
)
# A project can have several of a family, but one for each purpose.
_FAMILIES = (
    *RIVALS,
    {"postgres", "postgresql", "mysql", "mariadb", "sqlite", "mongodb", "dynamodb", "redis", "valkey", "memcached",
     "kafka", "rabbitmq", "sqs", "nats", "s3", "elasticsearch"},
    {"json", "yaml", "toml", "xml", "csv", "protobuf", "msgpack", "parquet"},
    {"python", "typescript", "javascript", "go", "rust", "java", "kotlin", "ruby"},
    {"react", "vue", "svelte", "angular"},
    {"rest", "graphql", "grpc"},
)  # fmt: skip
_SYNONYMS = {"postgres", "postgresql"}
# Purposes that one thing fills.
_ROLES = {
    "cache", "queue", "database", "db", "store", "storage", "broker", "orm", "bundler", "runner", "manager",
    "provider", "framework", "library", "format", "engine", "gateway", "host", "hosting", "license", "licence",
}  # fmt: skip
# Purposes that take many things at once.
_WHOLES = {
    "project", "app", "application", "backend", "frontend", "server", "service", "test", "tests", "testing",
    "development", "production", "ci", "data", "this", "that", "it", "now", "well",
}  # fmt: skip
# A measure of which there is one, unlike a port or a version.
_UNITS = ("space", "spaces", "columns")


def are_certain(newer: str, older: str) -> bool:
    if (switch := switch_in(newer)) and (switch.purpose or switch.is_settled):
        if gives_up(switch, older):
            return True
        # It names what it replaces, so another choice for that purpose may stand beside it.
        if switch.new and not claim_of(older).forbids:
            return False
    first, second = claim_of(newer), claim_of(older)
    if not (first.words and second.words):
        return False
    if first.forbids or second.forbids:
        # "Never use npm instead of pnpm" forbids less than "Never use npm" does.
        is_whole = not any(claim.forbids and claim.rejected for claim in (first, second))
        return first.forbids != second.forbids and first.words == second.words and is_whole
    before, mine, theirs, after = _difference(first.words, second.words)
    if not (mine and theirs):
        return False
    # A longer choice can be an exception: "tabs in Makefiles, not spaces".
    is_rejected = _rejects(first, before, theirs, after) or _rejects(second, before, mine, after)
    if (is_rejected and len(mine) == len(theirs)) or _are_rivals(before, mine + theirs, after):
        return True
    return _fill_one_purpose(newer, older, is_a_change=first.is_a_change)


def are_alternatives(one: str, other: str, *, if_unknown: bool) -> bool:
    """Whether one can stand in for the other: Postgres for Redis, and not JSON."""
    if set(one.split()) & set(other.split()) or {one, other} == _SYNONYMS:
        return False
    first, second = (next((family for family in _FAMILIES if name in family), None) for name in (one, other))
    return first is second if first and second else if_unknown


def _fill_one_purpose(newer: str, older: str, *, is_a_change: bool) -> bool:
    mine, theirs = choice_in(newer), choice_in(older)
    if not (mine and theirs and mine.purpose and mine.purpose == theirs.purpose):
        return False
    noun = mine.purpose.split()[-1]
    if noun in _WHOLES:
        return is_a_change and are_alternatives(mine.name, theirs.name, if_unknown=False)
    return are_alternatives(mine.name, theirs.name, if_unknown=is_a_change or noun in _ROLES)


def _difference(one: list[str], other: list[str]) -> tuple[list[str], list[str], list[str], list[str]]:
    """The words that both begin with, the middle of each, and the words that both end with."""
    start = end = 0
    shortest = min(len(one), len(other))
    while start < shortest and one[start] == other[start]:
        start += 1
    while start + end < shortest and one[-1 - end] == other[-1 - end]:
        end += 1
    return one[:start], one[start : len(one) - end], other[start : len(other) - end], one[len(one) - end :]


def _rejects(claim: Claim, before: list[str], choice: list[str], after: list[str]) -> bool:
    """Whether the claim rejects the choice, perhaps with words around it: "use Node 22, not Node 20"."""
    spellings = (before[start:] + choice + after[:end] for start in range(len(before) + 1) for end in range(3))
    return bool(before) and claim.rejected in spellings


def _are_rivals(before: list[str], choices: list[str], after: list[str]) -> bool:
    if len(choices) != 2 or before[:1] not in (["use"], ["indent"]):
        return False
    if all(choice.isdecimal() for choice in choices):
        return bool(after) and after[0] in _UNITS
    is_of_quotes = set(choices) == {"single", "double"} and after[:1] == ["quotes"]
    is_the_choice = before in (["use"], ["indent", "with"])
    return is_the_choice and (is_of_quotes or any(set(choices) <= rivals for rivals in RIVALS))
