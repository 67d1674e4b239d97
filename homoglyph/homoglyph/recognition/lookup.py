"""Finding characters by their description, or by some of their components."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from homoglyph.errors import HomoglyphError
from homoglyph.recognition.ids import ARITY, Node, exact, flattened, is_description, parse, pieces, plain
from homoglyph.recognition.ids_table import Fineness, IdsTable
from homoglyph.text.scripts import Lang, as_lang, code_points, tiers


def _users(table: IdsTable) -> dict[str, list[str]]:
    """For each symbol, the characters in whose descriptions it is written."""
    users: dict[str, list[str]] = defaultdict(list)
    for char, forms in table.forms.items():
        for form in forms:
            for symbol in form.description:
                users[symbol].append(char)
    return users


def _built_on(
    components: Iterable[str], users: dict[str, list[str]], allowed: Callable[[str, set[str]], bool]
) -> set[str]:
    """`components`, the characters that use them, those that use these, and so on, as far as each is `allowed`."""
    reached = edge = set(components)
    while edge := {
        char for char in {char for part in edge for char in users[part]} - reached if allowed(char, reached)
    }:
        reached = reached | edge
    return reached


def _forms(table: IdsTable, char: str, lang: Lang) -> list[Node]:
    written = (exact(parse(form.description)) for form in table.forms[char])
    return [table.tree(char, "strokes", lang), *(table.expand(tree, "strokes", lang) for tree in written)]


def _described(description: str, table: IdsTable, lang: Lang) -> list[str]:
    wanted = flattened(table.expand(parse(description), "strokes", lang))
    strokes = Counter(wanted.components)
    marks = {*ARITY, *"".join(strokes)}

    def could_be_part(char: str, parts: set[str]) -> bool:
        written = any(all(s in parts or s in marks for s in form.description) for form in table.forms[char])
        return written and any(Counter(tree.components) <= strokes for tree in _forms(table, char, lang))

    near = _built_on("".join(strokes), _users(table), could_be_part) & table.forms.keys()
    return [char for char in near if wanted in map(flattened, _forms(table, char, lang))]


def _containing(components: str, table: IdsTable, lang: Lang) -> list[str]:
    needed, users = Counter(components), _users(table)
    near = set(table.forms).intersection(*(_built_on(part, users, lambda *_: True) for part in needed))
    return [
        char
        for char in near
        if any(needed <= Counter(node.name for node in tree.walk()) for tree in _forms(table, char, lang))
    ]


def look_up(query: str, table: IdsTable, *, lang: str | None = None) -> list[str]:
    """The characters that `query` describes, at any fineness; or, given components only, that contain them all.

    Common characters come first. They have the forms of `lang`, by default Simplified Chinese.
    """
    query = "".join(plain(query).split())
    if not query:
        raise HomoglyphError("Give a description, such as ⿰木木, or components, such as 木日.")
    lang = as_lang(lang or "zhs")
    found = (_described if is_description(query) else _containing)(query, table, lang)
    rarity = tiers(code_points("".join(char[0] for char in found)), lang).astype(np.intp)
    return [char for _, char in sorted(zip(rarity.tolist(), found, strict=True))]


def describe(
    query: str, table: IdsTable, *, containing: bool = False, fineness: Fineness = "coarse", lang: str | None = None
) -> list[Node]:
    """The description of each character of `query`, as `homoglyph ids` prints it. Its `name` is the character.

    If `query` is a description, or lists components and `containing` is set, they are those that `look_up` finds.
    """
    chars = look_up(query, table, lang=lang) if containing or is_description(query) else list(pieces(plain(query)))
    if unknown := [char for char in chars if char not in table.forms]:
        raise HomoglyphError(f"{table.source} does not describe {''.join(unknown)}.")
    return [table.tree(char, fineness, lang) for char in chars]
