import pytest

from setup_cli.base.records import Record, fresh


class Call(Record):
    tool: str
    failed: bool = False
    files: list[str] = fresh(list)


class Said(Record):
    tool: str
    failed: bool = False
    files: list[str] = fresh(list)


def test_fields_come_by_position_by_name_or_by_default():
    assert list(vars(Call("shell", files=["a"])).items()) == [("tool", "shell"), ("failed", False), ("files", ["a"])]
    assert repr(Call("shell", True)) == "Call(tool='shell', failed=True, files=[])"


def test_a_subclass_adds_fields():
    class Timed(Call):
        seconds: int = 0

    assert vars(Timed("shell", seconds=2)) == {"tool": "shell", "failed": False, "files": [], "seconds": 2}


def test_records_share_no_default():
    Call("edit").files.append("a")
    assert Call("edit").files == []


def test_records_are_equal_by_class_and_fields():
    assert Call("shell") == Call(tool="shell", failed=False)
    assert Call("shell") != Call("edit")
    assert Call("shell") != Said("shell")


@pytest.mark.parametrize(
    ("values", "named"), [((), {}), (("a",), {"other": 1}), (("a",), {"tool": "b"}), (("a", True, [], 1), {})]
)
def test_wrong_fields_are_refused(values, named):
    """That is how a damaged file of progress is recognised."""
    with pytest.raises(TypeError, match="Call"):
        Call(*values, **named)
