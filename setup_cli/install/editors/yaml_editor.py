"""Splices YAML, in block or flow style. ruamel.yaml reads and locates; its writer would restyle the user's lines."""

import json
import re
import warnings
from functools import cached_property
from itertools import chain
from typing import Any

from ruamel.yaml import YAML, nodes
from ruamel.yaml.error import YAMLError

from setup_cli.install.editors import brackets
from setup_cli.install.editors.brackets import Brackets, Part
from setup_cli.install.editors.editor import (
    NESTING_LIMIT,
    NEWLINE,
    CannotEdit,
    Editor,
    Location,
    TooDeep,
    describe,
    line_at,
    newline_of,
    value_at,
)
from setup_cli.install.editors.yaml_outline import Node, outline

_MAX_VALUES = 500_000
_INDENT = "  "
_NEEDS_NO_QUOTES = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)\Z)[a-z/][\w./-]*", re.IGNORECASE | re.ASCII)
_MEANS_MORE_IN_BRACKETS = re.compile(r"[,\[\]{}:?\r\n]")
# The scanner looks ahead over all that are open, at each one.
_ENDLESS_BRACKETS = re.compile(rf"(?:[\[{{]\s*+){{{NESTING_LIMIT + 2}}}")
_QUOTES_NO_VALUE = ("expected ", "could not find expected ", "found character ", "found duplicate key ")


class YamlEditor(Editor):
    def parse(self) -> Any:
        if _ENDLESS_BRACKETS.search(self.text):
            raise TooDeep
        yaml = YAML(typ="safe", pure=True)
        try:
            with warnings.catch_warnings(action="ignore"):
                root = yaml.compose(self.text)
                _limit_aliases(root)
                values = yaml.constructor.construct_document(root) if root else None
        except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise CannotEdit(f"it is not valid YAML: {_explain(error)}", mark.line + 1 if mark else None) from error
        return {} if values is None and self._root.style == "empty" else values

    def line(self, location: Location) -> int | None:
        node = self._find(location)
        return line_at(self.text, node.start) if node else None

    def spelling(self, location: Location) -> str | None:
        """A member's spelling starts at its colon, because null can be written as nothing."""
        node = self._find(location)
        if node is None or node.style == "block" or (node.style == "empty" and not location):
            return None
        return self.text[self._spelled_from(node) : self._last(node)]

    def respell(self, location: Location, spelling: str) -> str:
        node = self._node(location)
        return self.text[: self._spelled_from(node)] + spelling + self.text[self._last(node) :]

    def insert(self, location: Location, value: Any) -> str:
        around, key = self._node(location[:-1]), location[-1]
        if around.style == "flow":
            part = _flow(value) if isinstance(key, int) else f"{_flow(key)}: {_flow(value)}"
            return brackets.append(self.text, self._brackets(around), part, unit=_INDENT)
        lines = _block([value] if isinstance(key, int) else {key: value})
        column = self._column(around.children[0].start) if around.children else 0
        at = _next_line(self.text, around.end) if location[:-1] else self._outline[1]
        if around.children and _lacks_newline(self.text, at) and self._ends_in_lines(around) and not location[:-1]:
            # A newline after that text would become part of it.
            at = around.children[0].start - column
        return _with_lines(self.text, at, lines, column)

    def replace(self, location: Location, value: Any) -> str:
        around, node = self._node(location[:-1]), self._node(location)
        if node.head != node.lead:
            raise CannotEdit(f"{describe(location)} has an anchor or a tag", self.line(location))
        before, after = self.text[: node.lead], self.text[self._last(node) :]
        if node.style in ("plain", "quoted", "lines") and value == [value_at(self.parse(), location)]:
            return self._in_brackets(node, value)
        if around.style == "block" and not around.is_list and _is_nested(value):
            text = before + after
            return _with_lines(text, _next_line(text, node.lead), _block(value), self._column(node.start) + 2)
        return f"{before} {_flow(value)}{after}"

    def delete(self, location: Location) -> str:
        around, node = self._node(location[:-1]), self._node(location)
        index = around.children.index(node)
        if around.style == "flow":
            found = self._brackets(around)
            return brackets.cut(self.text, found, found.parts[index])
        text = self._without(node, around.children[index + 1 :])
        if len(around.children) == 1 and location[:-1]:
            return f"{text[: around.head]} {'[]' if around.is_list else '{}'}{text[around.head :]}"
        return text

    @cached_property
    def _outline(self) -> tuple[Node, int]:
        return outline(self.text)

    @property
    def _root(self) -> Node:
        return self._outline[0]

    def _find(self, location: Location) -> Node | None:
        node: Node | None = self._root
        for length, key in enumerate(location, 1):
            node = next((child for child in node.children if child.key == key), None) if node else None
            if node and node.style == "alias" and isinstance(key, str):
                reason = f"{describe(location[:length])} is an alias, so a change would reach its other uses"
                raise CannotEdit(reason, line_at(self.text, node.start))
        return node

    def _node(self, location: Location) -> Node:
        node = self._find(location)
        if node is None:
            raise CannotEdit(f"{describe(location)} is merged in from elsewhere in the file")
        return node

    def _spelled_from(self, node: Node) -> int:
        return node.lead - 1 if isinstance(node.key, str) else node.value_start

    def _last(self, node: Node) -> int:
        """The end of a value's own characters. The token of a text in lines also takes the newlines after it."""
        return len(self.text[: node.end].rstrip())

    def _column(self, offset: int) -> int:
        return offset - max(self.text.rfind("\n", 0, offset), self.text.rfind("\r", 0, offset)) - 1

    def _ends_in_lines(self, node: Node) -> bool:
        return self._ends_in_lines(node.children[-1]) if node.style == "block" else node.style == "lines"

    def _brackets(self, node: Node) -> Brackets:
        parts = [Part((), each.start, each.value_start, each.end, each.comma) for each in node.children]
        return Brackets(node.value_start, node.end - 1, parts)

    def _in_brackets(self, node: Node, value: list[Any]) -> str:
        """A text as a list of one, in the user's own spelling where brackets do not change its meaning."""
        own = self.text[node.value_start : self._last(node)]
        if node.style == "quoted" or (node.style == "plain" and not _MEANS_MORE_IN_BRACKETS.search(own)):
            spelling = f"[{own}]"
        elif NEWLINE.search(own):  # It may hold the one newline that shows which kind the file uses.
            spelling = f"[{newline_of(self.text)}{' ' * self._column(node.start)}{_INDENT}{_flow(value[0])}]"
        else:
            spelling = _flow(value)
        return self.text[: node.value_start] + spelling + self.text[self._last(node) :]

    def _without(self, node: Node, following: list[Node]) -> str:
        text, start = self.text, node.start - self._column(node.start)
        end = _next_line(text, node.end)
        if text[start : node.start].strip():  # It shares its line with a dash.
            return text[: node.start] + text[following[0].start if following else node.end :]
        if comment := text[node.end : end].lstrip():
            return text[: node.start] + comment + text[end:]
        if _lacks_newline(text, end):
            return text[:start].removesuffix("\n").removesuffix("\r")
        return text[:start] + text[end:]


def _next_line(text: str, offset: int) -> int:
    """The first start of a line from `offset` on, or the end of the text."""
    found = NEWLINE.search(text, max(offset - 1, 0))
    return found.end() if found else len(text)


def _lacks_newline(text: str, at: int) -> bool:
    return at == len(text) > 0 and text[-1] not in "\r\n"


def _with_lines(text: str, at: int, lines: list[str], column: int) -> str:
    newline = newline_of(text)
    added = newline.join(" " * column + line for line in lines)
    return text + newline + added if _lacks_newline(text, at) else text[:at] + added + newline + text[at:]


def _is_nested(value: Any) -> bool:
    return isinstance(value, (dict, list)) and bool(value)


def _block(value: Any) -> list[str]:
    if not _is_nested(value):
        return [_flow(value)]
    lines = []
    if isinstance(value, list):
        for first, *rest in map(_block, value):
            lines += [f"- {first}", *(_INDENT + line for line in rest)]
        return lines
    for key, child in value.items():
        if _is_nested(child):
            lines += [f"{_flow(key)}:", *(_INDENT + line for line in _block(child))]
        else:
            lines.append(f"{_flow(key)}: {_flow(child)}")
    return lines


def _flow(value: Any) -> str:
    """Spell a value on one line, as JSON where it needs quotes: JSON is YAML."""
    is_plain = isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def _explain(error: Exception) -> str:
    problem = str(getattr(error, "problem", None) or error).splitlines()[0]
    if problem == "but found another document":
        return "it holds more than one document"
    # Whatever else is quoted is a value, which can be a password or a key to a model's API.
    if problem.startswith(_QUOTES_NO_VALUE):
        return problem.partition(" with value")[0]
    return re.split("['\"]", problem)[0].rstrip(": ") or "a value does not fit its tag"


def _limit_aliases(root: nodes.Node | None) -> None:
    """Refuse aliases that expand to more values than could ever be merged or compared."""
    pending = [root]
    for _ in range(_MAX_VALUES):
        if not pending:
            return
        if isinstance(node := pending.pop(), nodes.MappingNode):
            pending += chain.from_iterable(node.value)
        elif isinstance(node, nodes.SequenceNode):
            pending += node.value
        if len(pending) > _MAX_VALUES:
            break
    raise CannotEdit(f"its aliases stand for more than {_MAX_VALUES:,} values")
