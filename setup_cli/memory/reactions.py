"""Tells what a prompt says of the turn before it: that it was wrong, or that it worked."""

from setup_cli.memory import phrases

# People react first, and then paste the evidence.
_READ = 200

_REVERSALS = """
    scrap that, scratch that, forget that, never mind that, changed my mind, on second thought, on second thoughts,
    revert, reverted, undo that, undo this, undo it, undo your, undo the last, roll that back, roll it back,
    put it back, change it back, go back to,
    revierte, deshaz, olvida eso, cambie de opinion, reverta, reverte, desfaca, desfaz, esquece isso, mudei de ideia,
    ruckgangig, vergiss das, doch lieber, annule, oublie ca, change davis,
    撤销, 撤回, 回滚, 改回, 还原, 算了, 元に戻, 取り消, やっぱり
"""
_OBJECTIONS = """
    ^ no, ^ nope, ^ wrong, ^ actually, ^ wait, ^ but, ^ hmm no, ^ stop, ^ still, ^ not, ^ dont, ^ instead, are you sure,
    thats wrong, is wrong, was wrong, youre wrong, the wrong, incorrect, not right, not correct, not true, not what i,
    isnt right, isnt correct, isnt true, isnt what i, seem right, seem correct, look right, dont think that,
    dont think thats, dont think so, thats not, that is not, that isnt, cant be right, misread, misunderstood, mistaken,
    a mistake, look again, check again, thats outdated,
    i meant, i didnt ask, i didnt want, i didnt mean, i asked you, i told you, i said, i was talking about,
    you didnt, you did not, you missed, you forgot, you broke, you havent, why did you, why didnt you, why are you,
    doesnt work, does not work, didnt work, did not work, not working, isnt working, didnt help, didnt fix, not fixed,
    still broken, still fails, still failing, still not, still doesnt, still dont, still no, still get, still getting,
    still see, still seeing, still there, still happens, still happening, still shows, still the same, it still,
    its still, same error, same problem, same issue, nothing changed, no change, broken again, fails again,
    made it worse, esta mal, incorrecto, no funciona, no funciono, no es correcto, no es eso, sigue fallando, sigue sin,
    sigue igual, mismo error, te equivocas, ^ en realidad,
    ^ nao, errado, nao funciona, nao funcionou, ainda nao, ainda falha, continua falhando, mesmo erro, ^ na verdade,
    ^ nein, falsch, stimmt nicht, funktioniert nicht, geht nicht, klappt nicht, immer noch, gleicher fehler,
    selbe fehler, ^ non, cest faux, ne marche pas, ne fonctionne pas, toujours pas, pas ca, meme erreur, tu te trompes,
    ^ en fait, 不对, 错了, ^ 不是, 不行, 还是不, 还是没, 还是有, 还是会, 还是无, 还是报, 还是太, ^ 还是, ^ 还有问题,
    依然, 仍然, 没有变化,
    没变, 没有效果, 没效果, 没有生效, 没生效, 没有解决, 并没有, ^ 没有, ^ 但是, 我是说, 我的意思,
    違う, 違います, 間違, ^ いいえ, ^ いや, 動かない, 動きません, 直っていない, 直ってない, まだエラー, 同じエラー,
    変わらない, ダメ
"""
_APPROVALS = """
    that worked, it worked, this worked, that works, it works, this works, works now, working now, now it works,
    seems to work, that fixed it, that did it, fixed now, is fixed, its fixed, looks good, lgtm, all good, well done,
    ^ perfect, ^ great, ^ nice, ^ awesome, ^ excellent, ^ works, ^ fixed,
    ya funciona, funciono, ^ funciona, ^ perfecto, ^ genial, agora funciona, funcionou, deu certo, ^ perfeito, ^ otimo,
    funktioniert jetzt, jetzt funktioniert, hat geklappt, hat funktioniert, ^ perfekt, ^ super,
    ca marche, ca fonctionne, ca a marche, ^ parfait,
    可以了, 成功了, 解决了, 修好了, 正常了, ^ 好了, ^ 很好, ^ 完美, 動きました, 動いた, 直りました, 直った,
    解決しました, 完璧
"""
# Many people just say what is amiss.
_COMPLAINTS = """
    doesnt, does not, isnt, is not, its not, arent, are not, cant, cannot, wont, didnt, dont see, should not, shouldnt,
    error, errors, failed, fails, failing, broken, hangs, crashes, missing, still, again, instead, too,
    falla, sigue, todavia, falha, ainda, erro, nicht, fehler, pas, erreur, toujours,
    没有, 无法, 不能, 报错, 失败, 有问题, 还有, 还是, ない, ません, エラー, まだ
"""
# They begin like an objection, and are none.
_HARMLESS = """
    no problem, no worries, no need, not bad, dont forget, dont worry, wait for, stop the,
    what is wrong, whats wrong, what was wrong, 没有问题, 没问题
"""


def objects(prompt: str) -> bool:
    """Whether it says that the last answer was wrong, did not work, or is taken back."""
    text = phrases.plain(prompt[:_READ])
    text = text.replace(" ^ ", " ", 1) if phrases.holds(text[:24], _HARMLESS) else text
    text = phrases.without(text, _HARMLESS)
    return phrases.holds(text, _OBJECTIONS) or phrases.holds(text, _REVERSALS)


def complains(prompt: str) -> bool:
    """Whether it says that something is amiss, which may or may not be the last turn's work."""
    return phrases.holds(phrases.plain(prompt[: _READ // 2]), _COMPLAINTS)


def reverses(prompt: str) -> bool:
    return phrases.holds(phrases.plain(prompt[:_READ]), _REVERSALS)


def approves(prompt: str) -> bool:
    return phrases.holds(phrases.plain(prompt[:_READ]), _APPROVALS) and not objects(prompt)
