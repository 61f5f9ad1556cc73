"""Works through the pending jobs of one database. Several runners can share it. No call holds a transaction."""

from collections.abc import Callable
from dataclasses import dataclass, field

from setup_cli.base import log
from setup_cli.memory.database import Database
from setup_cli.memory.engine import Engine
from setup_cli.memory.llm import chat, facts, replies, reviews, summaries
from setup_cli.memory.llm.endpoint import Endpoint
from setup_cli.memory.llm.jobs import Job, Rules
from setup_cli.memory.llm.ledger import ENDPOINT, Ledger, today
from setup_cli.memory.model import Viewer
from setup_cli.net.errors import Unreachable

CAP_REACHED = "The day's cap on tokens leaves no room for some work, which waits until tomorrow (UTC)."


@dataclass
class Outcome:
    done: int = 0
    problems: list[str] = field(default_factory=list)


class Runner:
    def __init__(self, database: Database, endpoint: Endpoint, rules: Rules) -> None:
        self._database = database
        self._endpoint = endpoint
        self._rules = rules
        self.ledger = Ledger(database)

    def pending(self) -> list[Job]:
        return [job for kind in (summaries, reviews, facts) for job in kind.pending(self._database, self._rules)]

    def run(self, wanted: Callable[[Job], bool] = lambda _: True) -> Outcome:
        """Try each due job once. `wanted` is asked just before each."""
        outcome, waiting, attempts = Outcome(), self.ledger.waiting(), self.ledger.attempts()
        if ENDPOINT in waiting:
            return outcome
        # One that has failed goes last, in case it is what brings the endpoint down.
        for job in sorted(self.pending(), key=lambda job: attempts.get(job.key, 0)):
            if job.key in waiting or not wanted(job) or not self.ledger.claim(job.key):
                continue
            try:
                has_room = self._do(job, outcome)
            except Exception as error:
                outcome.problems.append(log.describe(error))
                self.ledger.postpone(job.key, outcome.problems[-1])
                if isinstance(error, Unreachable):
                    self.ledger.postpone(ENDPOINT, outcome.problems[-1])
                    break
            else:
                self.ledger.release(job.key)
                if not has_room:
                    outcome.problems.append(CAP_REACHED)
                    break
        return outcome

    def _do(self, job: Job, outcome: Outcome) -> bool:
        """Run the job. Returns False if the day's cap forbids it."""
        owner = Engine(self._database, Viewer(job.org, job.author))
        if not (work := job.prepare(owner, self._rules, *job.target)):
            return True
        day, reserved = today(), work.question.most_tokens()
        if reserved > self._endpoint.daily_tokens:
            raise replies.BadReply(f"A job needs up to {reserved:,} tokens, more than a whole day's. Raise the cap.")
        if not self.ledger.reserve(day, reserved, self._endpoint.daily_tokens):
            return False
        # A call that fails may still be billed, so its reservation stands.
        content, used = chat.ask(self._endpoint, work.question)
        self.ledger.charge(day, used - reserved)
        self.ledger.release(ENDPOINT)
        reply = replies.parse(content, work.question.shape)
        with owner.transaction():
            work.store(reply)
        outcome.done += 1
        return True
