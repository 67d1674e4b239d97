"""Ideographic Description Sequences: 森 is ⿱木⿰木木, a tree of components under layout operators."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from homoglyph.errors import HomoglyphError
from homoglyph.text import blocks
from homoglyph.text.variants import without_selectors

APPROXIMATELY = "〾"
ARITY = {**dict.fromkeys("⿰⿱⿴⿵⿶⿷⿸⿹⿺⿻⿼⿽㇯", 2), **dict.fromkeys("⿲⿳", 3), **dict.fromkeys("⿾⿿〾", 1)}
MAX_SYMBOLS = 200
# An unencoded component is a number in braces (BabelStone) or an entity (CHISE). A selector stays with its character.
_SYMBOL = re.compile(r"\{\d+\}|&[\w+-]+;|." + f"{blocks.SELECTOR}?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Node:
    """A component, or an operator with its `parts`. `name` is the character that it was expanded from, if any."""

    symbol: str
    parts: tuple["Node", ...] = ()
    name: str = field(default="", compare=False)

    def walk(self) -> Iterator["Node"]:
        """The nodes in the order in which they are written."""
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def components(self) -> list[str]:
        return [node.symbol for node in self.walk() if not node.parts]

    def __repr__(self) -> str:
        return f"<Node {self}>"

    def __str__(self) -> str:
        return "".join(node.symbol for node in self.walk())


def plain(query: str) -> str:
    """A character or a description in the one spelling under which it is looked up."""
    return without_selectors(unicodedata.normalize("NFC", query)).strip()


def is_description(text: str) -> bool:
    """Whether `text` is meant as a description, well formed or not."""
    return any(char in ARITY for char in text)


def pieces(text: str) -> Iterator[str]:
    """The characters and the descriptions in running text. A description is cut short by a space."""
    for word in text.split():
        piece, due = "", 0
        for symbol in _SYMBOL.findall(word):
            if not due and symbol not in ARITY:
                yield from symbol
                continue
            piece, due = piece + symbol, max(due, 1) - 1 + ARITY.get(symbol, 0)
            if not due:
                yield piece
                piece = ""
        if piece:
            yield piece


def checked_symbols(text: str) -> list[str]:
    """The symbols of a well-formed description. Faults are placed by counting symbols from 1."""
    symbols = _SYMBOL.findall(text)
    if not 0 < len(symbols) <= MAX_SYMBOLS:
        raise HomoglyphError(f"A description needs 1 to {MAX_SYMBOLS} symbols, and {text[:20]!r} has {len(symbols)}.")
    waiting: list[int] = []  # for each part still due, the place of its operator
    for place, symbol in enumerate(symbols, 1):
        if place > 1 and not waiting:
            raise HomoglyphError(f"{text}, symbol {place}: {symbol} is left over after a whole description.")
        if len(symbol) == 1 and (symbol.isspace() or (symbol.isascii() and not symbol.isalnum() and symbol != "?")):
            raise HomoglyphError(f"{text}, symbol {place}: {symbol!r} is neither a component nor an operator.")
        waiting[-1:] = [place] * ARITY.get(symbol, 0)
    if waiting:
        operator = symbols[waiting[-1] - 1]
        raise HomoglyphError(f"{text}, symbol {waiting[-1]}: {operator} needs {ARITY[operator]} parts and lacks some.")
    return symbols


def parse(text: str) -> Node:
    """The tree of a description.

    >>> parse("⿱木⿰木木").components
    ['木', '木', '木']
    """
    built: list[Node] = []
    for symbol in reversed(checked_symbols(text)):
        built.append(Node(symbol, tuple(built.pop() for _ in range(ARITY.get(symbol, 0)))))
    return built[0]


def flattened(tree: Node) -> Node:
    """One form for all ways to bracket a row or a stack: ⿳abc, ⿱a⿱bc and ⿱⿱abc. Only for comparing."""
    symbol = {"⿲": "⿰", "⿳": "⿱"}.get(tree.symbol, tree.symbol)
    parts: list[Node] = []
    for part in map(flattened, tree.parts):
        parts += part.parts if part.symbol == symbol and symbol in "⿰⿱" else [part]
    return Node(symbol, tuple(parts))


def exact(tree: Node) -> Node:
    """`tree` without the marks that say "approximately", which change no layout."""
    if tree.symbol == APPROXIMATELY:
        return exact(tree.parts[0])
    return Node(tree.symbol, tuple(map(exact, tree.parts)), tree.name)
