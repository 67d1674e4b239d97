"""The hierarchical decomposition embedding (HDE): a fixed code for a description."""

from collections import defaultdict

from homoglyph.recognition.ids import Node

ALPHA = LAMBDA = 0.5


def decomposition_code(tree: Node, *, position: float = 0.001) -> dict[str, float]:
    """Each component counts ALPHA to the power of its depth, and each operator LAMBDA times that.

    A later part counts a little less, by `position`, which is what parts 呆 from 杏.

    >>> from homoglyph.recognition.ids import parse
    >>> decomposition_code(parse("⿱木⿰木木"), position=0)
    {'⿱': 0.5, '木': 1.0, '⿰': 0.25}
    """
    code: defaultdict[str, float] = defaultdict(float)

    def add(node: Node, weight: float) -> None:
        code[node.symbol] += weight * (LAMBDA if node.parts else 1)
        for place, part in enumerate(node.parts):
            add(part, weight * (ALPHA - position * place))

    add(tree, 1.0)
    return dict(code)
