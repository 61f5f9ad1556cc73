"""Settings and inputs for the fuzzing and fault tests. All are seeded, so a failure repeats."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# Multiplies the examples and seeds. Above 1, a fault also strikes every write, in every agent.
TIMES = int(os.environ.get("FUZZ_TIMES", "1"))

_ODD = [
    *("\0", "\ud800", "\ufeff", "\u2028", "\n", "\r", " ", '"', "'", "\\", "*", "%", "~", "..", "/", "://", "@", ":"),
    *("<private>", "</private>", "User: ", "$ ", "Error: ", "\nStatus: active", "\nActive: ", "(general)", "(folder) "),
    *("task", "summary", "advice", "NEAR(", "always use npm", "2026-03-02", "0123456789abcdef", "字"),
]
odd_text = st.lists(st.sampled_from(_ODD) | st.text(max_size=5), max_size=6).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | odd_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(odd_text, inner, max_size=3),
    max_leaves=4,
)


def fuzz(examples):
    return settings(
        max_examples=examples * TIMES,
        deadline=None,
        database=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
