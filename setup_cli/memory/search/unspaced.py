"""Chinese, Japanese, Korean and Thai, whose words are found as overlapping pairs of characters.

Every pair is indexed, so a wrong guess at where a word ends only changes how much a pair of the query counts.
"""

from __future__ import annotations

from itertools import groupby

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NOTHING, LITTLE, MUCH = range(3)

# The stop-words package has only single characters for Chinese, and most of them are also half of some subject: 用户,
# 下载, 数据. So only these end a word wherever they stand, simplified and traditional.
_PARTICLES = frozenset("的了吗呢吧啊呀么是我你您他她它们这那哪请把被和与或也都就很在不没还嗎麼們這請與沒還")
_SUBJECTS_WITH_A_PARTICLE = frozenset("请求 申请 邀请 在线 还原 目的 参与 存在 請求 申請 邀請 還原".split())  # noqa: SIM905
_FUNCTION_WORDS = frozenset(
    """
    什么 怎么 怎样 为什 如何 如果 因为 所以 但是 而且 并且 然后 或者 还是 可以 可能 能否 是否 需要 应该 必须 已经 现在
    目前 这个 这些 这样 这里 那个 那些 哪个 哪些 哪里 一个 一些 一下 所有 没有 还有 不要 不能 不会 不用 时候 之前 之后
    以后 以及 关于 对于 根据 通过 为了 进行 帮我 给我 谢谢 其他 自己 只有 只是 多少 一直 仍然 依然
    """.split()  # noqa: SIM905
)
_KOREAN_ENDINGS = tuple("에서 으로 에게 까지 부터 은 는 이 가 을 를 에 의 도 로 와 과".split())  # noqa: SIM905


def split(text: str) -> tuple[list[str], str]:
    """Return the runs in these scripts, and the other text."""
    runs: list[str] = []
    rest: list[str] = []
    for is_run, characters in groupby(text, _is_unspaced):
        (runs if is_run else rest).append("".join(characters))
    return runs, " ".join(rest)


def terms(runs: list[str]) -> Iterator[tuple[str, int]]:
    """Yield each term, with how much it says. A term may come more than once."""
    is_japanese = any(_script(character) == "hiragana" for character in set("".join(runs)))
    for run in runs:
        yield from ((pair, NOTHING) for pair in _pairs(run))
        if "\uac00" <= run[0] <= "\ud7af":
            yield from _korean(run)
        elif run[0] <= "\u0e7f":
            yield from ((pair, MUCH) for pair in _pairs(run))
        elif is_japanese:
            yield from _japanese(run)
        else:
            yield from _chinese(run)


def _chinese(run: str) -> Iterator[tuple[str, int]]:
    from setup_cli.memory.search import function_words

    slight = function_words.of("chinese")
    for phrase in _between_function_words(run):
        for term, says in _by_twos(phrase):
            yield term, min(says, LITTLE if len(term) == 2 else NOTHING) if slight.issuperset(term) else says


def _between_function_words(run: str) -> list[str]:
    kept, position = [], 0
    while position < len(run):
        pair = run[position : position + 2]
        if pair in _FUNCTION_WORDS or pair in _SUBJECTS_WITH_A_PARTICLE:
            kept.append(" " if pair in _FUNCTION_WORDS else f" {pair} ")
            position += 2
        else:
            kept.append(" " if pair[0] in _PARTICLES else pair[0])
            position += 1
    return "".join(kept).split()


def _japanese(run: str) -> Iterator[tuple[str, int]]:
    """Hiragana spells particles and endings, so 遅い and 遅く are both 遅. A change of script ends a word."""
    from setup_cli.memory.search import function_words

    for script, characters in groupby(run, _script):
        if script != "hiragana" and (phrase := "".join(characters)) not in function_words.of("japanese"):
            # A long vowel at the end comes and goes: サーバ, サーバー.
            yield from _by_twos(phrase.removesuffix("ー") if len(phrase) > 3 else phrase)


def _korean(word: str) -> Iterator[tuple[str, int]]:
    from setup_cli.memory.search import function_words

    if word not in function_words.of("korean"):
        stems = (word.removesuffix(ending) for ending in _KOREAN_ENDINGS if word.endswith(ending))
        yield from _by_twos(next((stem for stem in stems if len(stem) > 1), word))


def _by_twos(phrase: str) -> Iterator[tuple[str, int]]:
    """Most words have two characters, so every second pair straddles two words. The last pair ends a word."""
    pairs = _pairs(phrase)
    for position, pair in enumerate(pairs):
        yield pair, MUCH if len(pair) == 2 and (position % 2 == 0 or position == len(pairs) - 1) else LITTLE


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _script(character: str) -> str:
    return "hiragana" if character <= "ゟ" and character >= "ぁ" else "katakana" if character <= "ヿ" else "kanji"


def _is_unspaced(character: str) -> bool:
    return (
        "\u3040" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7af"
        or "\u0e00" <= character <= "\u0e7f"
        or "\U00020000" <= character <= "\U0003ffff"
    )
