"""Where each value stands in a YAML text. It reads the scanner's tokens, as only they place an empty value rightly."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ruamel.yaml import YAML, tokens


@dataclass
class Node:
    """The numbers are offsets into the text."""

    # Of its key or dash, if it has one.
    start: int
    # Just past the colon or dash.
    lead: int
    # Just past the anchor and tag; the same as `lead` without them.
    head: int = 0
    value_start: int = 0
    end: int = 0
    comma: int | None = None
    key: str | int | None = None
    style: Literal["empty", "plain", "quoted", "lines", "alias", "block", "flow"] = "empty"
    is_list: bool = False
    children: list["Node"] = field(default_factory=list)


def outline(text: str) -> tuple[Node, int]:
    """The top-level value of a valid text, and where its document ends."""
    reader = _Reader(text)
    while reader.take(tokens.StreamStartToken, tokens.DirectiveToken, tokens.DocumentStartToken):
        pass
    return reader.value(Node(reader.position, reader.position)), reader.position


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = list(YAML(typ="safe", pure=True).scan(text))[::-1]
        self._end = 0

    @property
    def position(self) -> int:
        return int(self._tokens[-1].start_mark.index)

    def take(self, *kinds: type) -> Any:
        if not isinstance(self._tokens[-1], kinds):
            return None
        token = self._tokens.pop()
        if not isinstance(token, tokens.BlockEndToken):  # It stands at whatever comes next.
            self._end = token.end_mark.index
        return token

    def value(self, node: Node, *, after_key: bool = False) -> Node:
        node.head = node.lead
        while self.take(tokens.AnchorToken, tokens.TagToken):
            node.head = self._end
        node.value_start = self.position
        if scalar := self.take(tokens.ScalarToken):
            node.style = "plain" if scalar.plain else "lines" if scalar.style in "|>" else "quoted"
        elif self.take(tokens.AliasToken):
            node.style = "alias"
        elif opening := self.take(tokens.FlowSequenceStartToken, tokens.FlowMappingStartToken):
            node.style, node.is_list = "flow", isinstance(opening, tokens.FlowSequenceStartToken)
            self._flow(node)
        elif self.take(tokens.BlockMappingStartToken):
            node.style = "block"
            while not self.take(tokens.BlockEndToken):
                node.children.append(self._member())
        elif self.take(tokens.BlockSequenceStartToken):
            self._dashes(node)
            self.take(tokens.BlockEndToken)
        elif after_key and isinstance(self._tokens[-1], tokens.BlockEntryToken):
            self._dashes(node)
        node.end = self._end
        return node

    def _member(self) -> Node:
        start = self.position
        self.take(tokens.KeyToken)
        key = next(token for token in reversed(self._tokens) if not isinstance(token, tokens.AnchorToken))
        self.value(Node(start, start))
        self.take(tokens.ValueToken)
        name = key.value if isinstance(key, tokens.ScalarToken) else None
        return self.value(Node(start, self._end, key=name), after_key=True)

    def _dashes(self, node: Node) -> None:
        node.style, node.is_list = "block", True
        while dash := self.take(tokens.BlockEntryToken):
            node.children.append(self.value(Node(dash.start_mark.index, self._end, key=len(node.children))))

    def _flow(self, node: Node) -> None:
        while not self.take(tokens.FlowSequenceEndToken, tokens.FlowMappingEndToken):
            if node.is_list and not isinstance(self._tokens[-1], tokens.KeyToken):
                child = self.value(Node(self.position, self.position))
            else:
                child = self._member()
            if node.is_list:
                child.key = len(node.children)
            if comma := self.take(tokens.FlowEntryToken):
                child.comma = comma.start_mark.index
            node.children.append(child)
