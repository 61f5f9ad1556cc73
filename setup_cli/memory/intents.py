"""What a prompt is after, as far as its words tell: a subject, a chore, or the state of things."""

from setup_cli.memory import phrases
from setup_cli.memory.search.terms import Terms, is_number

# A longer prompt has a subject of its own.
_SHORT = 240
# What a chore or a question about state can name in passing: "commit the invoice changes".
_FEW_WORDS = 3

_CHORES = """
    commit and, commit this, commit that, commit it, commit the, commit these, commit all, commit everything, commit my,
    commit your, commit changes, commit please, commit $, and commit, and push, push it, push this, push that, push the,
    push to, push changes, push $, open a pr, create a pr, make a pr, open a pull request, create a pull request,
    merge it, merge this, merge main, merge master, merge to main, merge into main, rebase on, rebase onto,
    pull the latest, git add, git commit, git push, git pull, git status, git diff, git stash, ^ restart, ^ 重启,
    ship it, deploy it, force push, ^ squash, bump the version, tag a release, cut a release,
    haz commit, haz un commit, haz push, sube los cambios, faca commit, faca o commit, faz o commit, commite, committe,
    pushe, fais un commit, 提交代码, 提交一下, 提交并, 提交更改, 提交修改, 提交 $, 推送到, 推送代码, 并推送,
    コミットして, プッシュして
"""
_UPKEEP = """
    commit, push, pull, merge, rebase, lint, format, restart, rebuild, run, rerun, 提交, 推送, 合并, 重启, コミット,
    再起動
"""
# Words that any piece of work has. A prompt made of these alone has no subject.
_ROUTINE = """
    commit, commits, committed, push, pushed, pull, merge, rebase, git, pr, branch, main, master, origin, remote, lint,
    format, typecheck, build, rebuild, restart, rerun, retry, changelog, review, proceed, approved, lgtm, perfect, cool,
    nice, awesome, sounds, yep, yup, nope, actually, lets, dont, thats, whats, plan, task, tasks, step, steps,
    everything, remaining, latest, md, docs, clear, whole, entire, full, implementation, existing, previous, earlier,
    agreed, finish, execute, apply, verify, ensure, confirm, pass, passing, el, le, o, este, ese, ce, den, dem, diesen,
    um, si, vale, gracias, adelante, perfecto, hola, sim, obrigado, obrigada, ola, ja, nein, danke, hallo, bitte, oui,
    merci, daccord, bonjour, vas y,
    好的, 可以, 谢谢, 你好, 是的, 开始, 执行, 实施, 重启, 重新, 提交, 推送, 合并, 代码, 分支, 远程, 远端, 仓库, 本地,
    当前, 一下, 计划,
    はい, いいえ, ありがとう, お願いします, こんにちは, してください, 了解
"""
_STATES = """
    are left, is left, whats left, s left, left to do, remaining, tasks are available, are open, still open, pending,
    outstanding, status of, status $, current status, current state, progress on, the progress $, any progress,
    right now, so far, at the moment, whats next, what is next, what next, next step, next steps, next task, is it done,
    are we done, are you done, still running, is it running, tests passing, passing $, green $, ci green, build green,
    did you commit, did you push, which branch, what branch, what changed, complete $, completed $, done $, finished $,
    up $, down $, running $, deployed $, yet $, today $, currently $, succeed $, pass $, are failing, is failing $,
    failing $, latest commit, last commit, waiting for review, waiting for me, uncommitted, unstaged, unpushed,
    merged $, what tasks, which tasks, open issues, open prs, open tasks, todo list, quedan, queda, pendientes,
    estado de, faltam, falta, pendentes, noch offen, ubrig, stand von, reste, restent, ou en est, 还剩, 还有哪些,
    当前状态, 进度, 进展, 残って, 残り, 進捗, 現在の状
"""
_QUESTIONS = """
    ^ what, ^ whats, ^ which, ^ who, ^ where, ^ when is, ^ when do, ^ when does, ^ when did, ^ when will, ^ when was,
    ^ why, ^ how, ^ is, ^ are, ^ does, ^ did, ^ do we, ^ do you, ^ give me, ^ write me, ^ remind me, ^ translate,
    ^ convert, ^ calculate, ^ define, ^ summarize,
    ^ any, ^ explain, ^ tell me, ^ show, ^ list, ^ check, ^ status,
    ^ que, ^ cual, ^ cuales, ^ como, ^ por que, ^ qual, ^ quais, ^ o que, ^ was, ^ wie, ^ warum, ^ welche, ^ quel,
    ^ quelle, ^ quelles, ^ comment, ^ pourquoi, 什么, 哪些, 哪里, 怎么, 如何, 是否, 吗, 查看, ですか, ますか, とは
"""
# They ask how something works or came about, which stays true.
_LASTING = """
    ^ why, ^ how do, ^ how does, ^ how is, ^ how are, ^ how can, ^ how should, ^ explain, ^ por que, ^ warum,
    ^ pourquoi, 为什么, なぜ
"""
_SETS_A_RULE = """
    from now on, going forward, in future, in the future, ^ always, ^ never, no longer, a partir de, ab jetzt,
    desormais, 以后, 今後
"""
CONTINUING = """
    continue, continuing, carry on, keep going, go on, pick up, pick it up, pick this up, left off, leave off, ^ resume,
    where were we, what were we, were we doing, finish it, finish this, finish that, finish up, finish the work,
    finish what, take over, last conversation, last session, previous conversation, previous session, was doing,
    working on, continua, continuar, continuemos, sigamos, ^ sigue con, ^ sigue $, retoma, lo dejamos, continuando,
    onde paramos, mach weiter, weiter, weitermachen, fortsetzen, continuons, reprends, reprenons, 继续, 接着, 続き,
    続けて, 再開
"""
PLANS = "plan, plans, plano, planned, proposed, outlined, 计划, 照方案, 个方案, 该方案, プラン, 計画"
CARRYING_OUT = """
    implement, implementing, execute, build, follow, carry out, do, start, begin, go, proceed, apply, code, work,
    finish, continue, run, review, critique, step, phase, use, take, resume, tackle, stick to,
    implementa, ejecuta, sigue, implemente, siga, implementiere, setze, setz, umsetzen, fuhre, applique, suis, realise,
    实现, 实施, 执行, 按照, 按, 开始, 继续, 実装, 実行, 進め, 従って
"""


class Intent:
    def __init__(self, prompt: str) -> None:
        self.is_short = len(prompt) <= _SHORT
        self._start = prompt[:_SHORT]
        self._text = phrases.plain(self._start)
        self._subject: list[str] | None = None

    def subject(self) -> list[str]:
        """The words of its beginning that say what it is about."""
        if self._subject is None:
            rest = self._text
            for routine in (_CHORES, _STATES, CONTINUING, _ROUTINE, PLANS, CARRYING_OUT):
                rest = phrases.without(rest, routine)
            # "#14" is a name only with its sign, and with the word "task" that has just been taken out.
            numbers = filter(is_number, Terms(self._start).words) if any(map(str.isdigit, rest)) else ()
            self._subject = [*numbers, *(word for word, meaning in Terms(rest).words.items() if meaning == 1)]
        return self._subject

    def roots(self) -> list[str]:
        return list(map(phrases.root, self.subject()))

    def may_be_about(self, text: str) -> bool:
        """False if all that it shares with the text is words such as "plan" and "commit"."""
        if not self.is_short or any(map(is_number, self.subject())):
            return True
        lowered = phrases.plain(text)
        return any(root in lowered for root in self.roots())

    def is_routine(self) -> bool:
        """A chore, an acknowledgement, or a question whose answer changes: no earlier answer can help with it."""
        if not self.is_short:
            return self._holds(PLANS) and self._holds("is attached, attached plan")  # The subject is in a file.
        subject = self.subject()
        if not subject or len(subject) > _FEW_WORDS or self._holds(_LASTING):
            return not subject
        return self.asks_for_state() or (self._holds(_CHORES) and not any(map(is_number, subject)))

    def asks_for_state(self) -> bool:
        return self.is_short and self.is_question() and self._holds(_STATES) and not self._holds(_LASTING)

    def is_acknowledgement(self) -> bool:
        """Of a routine prompt: it only lets the agent go on, so its answer can be real work."""
        return not (self._holds(_CHORES) or self.is_question() or self._holds(_UPKEEP))

    def may_change_a_plan(self) -> bool:
        """Whatever is no question or chore: "drop step 3" has no subject, and matters all the same."""
        return not (self.is_question() or (self.is_routine() and not self.is_acknowledgement()))

    def sets_a_rule(self) -> bool:
        return self.is_short and self._holds(_SETS_A_RULE) and not self.is_question()

    def is_question(self) -> bool:
        """Whether it asks for an answer, and not for work."""
        return "?" in self._start or "？" in self._start or self._holds(_QUESTIONS)

    def _holds(self, wanted: str) -> bool:
        return phrases.holds(self._text, wanted)
