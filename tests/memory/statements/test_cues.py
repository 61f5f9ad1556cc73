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


@pytest.mark.parametrize("language", languages.ALL, ids=lambda language: type(language).__name__)
@fuzz(150)
@given(st.data())
def test_what_leads_to_a_statement_has_a_cue(language, data):
    markers = [*(getattr(language, name) for name in LEADING.split()), *language.switched, *language.switching]
    source = data.draw(st.sampled_from([each.pattern.pattern for each in markers if each.pattern.pattern != "(?!)"]))
    text = data.draw(st.from_regex(re.compile(source, re.ASCII) if source.isascii() else source, fullmatch=True))
    assert language.cues.is_in(text)
