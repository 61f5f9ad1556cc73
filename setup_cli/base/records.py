"""A light stand-in for `dataclasses`, whose import and generated code would cost each worker as much as a turn."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ClassVar, dataclass_transform
else:

    def dataclass_transform():
        return lambda cls: cls


class _Fresh:
    def __init__(self, make: Callable[[], object]) -> None:
        self.make = make


def fresh(make: Callable[[], object]) -> Any:
    """A default that is made anew for each record, such as `fresh(list)`."""
    return _Fresh(make)


@dataclass_transform()
class Record:
    """A subclass has the fields that it annotates. They are given by position or by name, and `vars` has them all."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, object]] = {}

    def __init_subclass__(cls) -> None:
        cls.__match_args__ = (*cls.__match_args__, *cls.__annotations__)  # type: ignore[misc]
        cls._defaults = {name: getattr(cls, name) for name in cls.__match_args__ if hasattr(cls, name)}

    def __init__(self, *values: object, **named: object) -> None:
        names, defaults, fields = self.__match_args__, self._defaults, vars(self)
        fields.update(zip(names, values, strict=False))
        for name in names[len(values) :]:
            if name in named:
                fields[name] = named.pop(name)
            elif name in defaults:
                fields[name] = default.make() if isinstance(default := defaults[name], _Fresh) else default
            else:
                raise TypeError(f"{type(self).__name__} needs `{name}`")
        if named or len(values) > len(names):
            raise TypeError(f"{type(self).__name__} takes only {', '.join(names)}, and each once")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"
