"""A sentence with no cue is not read further, so every marker that can lead to a statement has to bring one."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from setup_cli.memory.statements import languages
from tests.fuzzing import fuzz

LEADING = """
    objection habit occasion wish reminder standing must decided unsure reversal asks_for_a_rule lasting each_time
    everywhere
"""


def matches_of(source):
    return st.from_regex(re.compile(source, re.ASCII) if source.isascii() else source, fullmatch=True)


@pytest.mark.parametrize("language", languages.ALL, ids=lambda language: type(language).__name__)
@fuzz(150)
@given(st.data())
def test_what_leads_to_a_statement_has_a_cue(language, data):
    markers = [*(getattr(language, name) for name in LEADING.split()), *language.switched, *language.switching]
    source = data.draw(st.sampled_from([each.pattern.pattern for each in markers if each.pattern.pattern != "(?!)"]))
    assert language.cues.is_in(data.draw(matches_of(source)))


def markers_with_needs():
    for language in languages.ALL:
        for name, value in vars(type(language)).items():
            markers = value if isinstance(value, tuple) else getattr(value, "parts", [value])
            for number, marker in enumerate(markers):
                if getattr(marker, "needs", None):
                    yield pytest.param(marker, id=f"{type(language).__name__}-{name}-{number}")


@pytest.mark.parametrize("marker", list(markers_with_needs()))
@fuzz(40)
@given(st.data())
def test_every_match_has_a_word_that_its_marker_needs(marker, data):
    text = data.draw(matches_of(marker.pattern.pattern))
    assert marker.is_in(text) == bool(marker.pattern.search(text))
