import json
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from setup_cli import quick_json
from tests.fuzzing import fuzz

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=20,
)


@fuzz(100)
@given(values, st.sampled_from([None, 2]))
def test_it_agrees_with_the_json_package(value, indent):
    assert quick_json.dumps(value) == json.dumps(value).encode()
    assert quick_json.loads(f"\ufeff {json.dumps(value, ensure_ascii=False, indent=indent)}\r\n".encode()) == value


def test_bad_input_is_a_value_error_though_the_json_package_is_not_loaded():
    program = """
import sys
from setup_cli import quick_json
for raw in [b"", b"{", b'{"a" 1}', b'"\\\\x"', b'"cut', b"[1,]x", b"{} {}", b"nope", b"[" * 100_000, b"9" * 9_000]:
    try:
        quick_json.loads(raw)
    except ValueError:
        continue
    sys.exit(f"accepted {raw[:20]}")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
