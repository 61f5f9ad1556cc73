import pytest

from setup_cli.memory import reactions

OBJECTIONS = [
    "that's wrong, look again",
    "That’s not what I meant",
    "No, the other table",
    "Actually, scrap that",
    "it still fails on CI",
    "Perfect, but it still hangs",
    "Sigue fallando con el mismo error",
    "Não funcionou",
    "Das stimmt nicht",
    "Ça ne marche pas",
    "不对，应该用另一个接口",
    "まだエラーが出ます",
]
APPROVALS = [
    "That worked, thanks",
    "ok now it works",
    "Ya funciona",
    "Deu certo",
    "Ça marche !",
    "可以了",
    "動きました",
]
NEITHER = [
    "Add a node to the graph",
    "Now the footer",
    "No need to add tests, just commit",
    "Don't forget the changelog",
    "What is wrong with the parser?",
    "Add a spinner. " * 20 + "Log: same error",
    "",
]


@pytest.mark.parametrize("prompt", OBJECTIONS + APPROVALS + NEITHER)
def test_what_a_prompt_says_of_the_turn_before(prompt):
    assert (reactions.objects(prompt), reactions.approves(prompt)) == (prompt in OBJECTIONS, prompt in APPROVALS)
