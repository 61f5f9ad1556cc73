"""Generated memories that read like a programmer's, with word frequencies that follow Zipf's law."""

import itertools
import random

# The top ranks of the vocabulary, most frequent first.
COMMON = """
    the to a and in of is for it that with on this we not when use test file fix from be but error should add run
    function code change build now so all if can new data user after return value because type update call make
    request config server check path module import class method name api database string list default version branch
    commit fail response client log cache query page table field script package install remove handle read write
    service token session deploy timeout retry index schema migration component route model view state event job
    queue worker thread lock memory parse format input output option flag command folder release merge review bug
""".split()  # noqa: SIM905
VOCABULARY_SIZE = 30_000
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]


def generate(count, seed=0):
    chance = random.Random(seed)
    rare = ["".join(chance.choices(SYLLABLES, k=chance.randint(3, 4))) for _ in range(VOCABULARY_SIZE - len(COMMON))]
    vocabulary = COMMON + rare
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY_SIZE + 1)))
    for _ in range(count):
        a, b, c, *words = chance.choices(vocabulary, cum_weights=weights, k=chance.randint(15, 90))
        code = chance.choice([f"src/{a}/{b}_{c}.py", f"`{a}_{b}({c})`", f"--{a}-{b}", f"{a}{b.title()}.{c}"])
        words.insert(chance.randrange(len(words)), code)
        yield " ".join(words).capitalize() + "."


def common_words(count, seed=0):
    return " ".join(random.Random(seed).choices(COMMON, k=count))
