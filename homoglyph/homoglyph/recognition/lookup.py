"""Finding characters by their description, or by some of their components."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from homoglyph.errors import HomoglyphError
from homoglyph.recognition.ids import Node, exact, flattened, is_description, parse, plain
from homoglyph.recognition.ids_table import IdsTable
from homoglyph.text.scripts import Lang, code_points, tiers


def _containing(table: IdsTable, components: Iterable[str]) -> set[str]:
    """The characters that have each of `components` at some depth, in some region's form."""
    users: dict[str, list[str]] = {}
    for char, forms in table.forms.items():
        for symbol in "".join(form.description for form in forms):
            users.setdefault(symbol, []).append(char)
    found = set(table.forms)
    for component in set(components):
        reached = edge = {component}
        while edge := {char for part in edge for char in users.get(part, ())} - reached:
            reached = reached | edge
        found &= reached
    return found


def _forms(table: IdsTable, char: str, lang: Lang) -> list[Node]:
    written = (exact(parse(form.description)) for form in table.forms[char])
    return [table.tree(char, "strokes", lang), *(table.expand(tree, "strokes", lang) for tree in written)]


def look_up(query: str, table: IdsTable, *, lang: Lang = "zhs") -> list[str]:
    """The characters that `query` describes, at any fineness; or, given components only, that contain them all.

    Common characters come first.
    """
    query = "".join(plain(query).split())
    if not query:
        raise HomoglyphError("Give a description, such as ⿰木木, or components, such as 木日.")
    if is_description(query):
        wanted = flattened(table.expand(parse(query), "strokes", lang))
        near = _containing(table, (each for each in wanted.components if len(each) == 1))
        found = [char for char in near if wanted in map(flattened, _forms(table, char, lang))]
    else:
        needed = Counter(query)
        found = [
            char
            for char in _containing(table, query)
            if any(needed <= Counter(node.name for node in tree.walk()) for tree in _forms(table, char, lang))
        ]
    rarity = tiers(code_points("".join(char[0] for char in found)), lang).astype(np.intp)
    return [char for _, char in sorted(zip(rarity.tolist(), found, strict=True))]
