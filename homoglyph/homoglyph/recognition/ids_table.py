"""A table of descriptions: reading it, and expanding characters to a chosen fineness."""

import lzma
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from homoglyph.cache import cache_folder
from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.limits import check_limit
from homoglyph.formats.text import decode, split_lines
from homoglyph.recognition.ids import MAX_SYMBOLS, Node, checked_symbols, exact, parse
from homoglyph.text import blocks
from homoglyph.text.scripts import Lang, as_lang

Fineness = Literal["written", "coarse", "fine", "strokes"]
MAX_BYTES = 64 << 20

_REGIONS: dict[Lang, str] = {"zhs": "G", "zht": "T", "ja": "J", "ko": "K"}
_RADICALS = frozenset(
    unicodedata.normalize("NFKC", blocks.KANGXI_RADICALS.chars)
    + "亻刂忄扌氵灬犭王𤣩礻衤罒艹辶阝𥫗糹訁釒飠牜𧾷覀耂纟讠钅饣贝见车门韦页风飞马鱼鸟齿龙长"
)
_TANGLES = frozenset("⿻⿾⿿")  # their parts do not lie apart as they do alone
_DEAD_ENDS = frozenset("？?㇯")  # an unknown part, or a larger character less a stroke, which often leads back
_ENTRY = re.compile(r"\^?(?P<ids>.*?)\$?(?:\((?P<regions>[^()]*)\)|\[(?P<bare>[A-Z]+)\])?")


@dataclass(frozen=True, slots=True)
class Form:
    """One description of a character, and the letters of the regions that write it so."""

    description: str
    regions: str


@dataclass(frozen=True, eq=False)
class IdsTable:
    forms: Mapping[str, tuple[Form, ...]]
    source: Path
    _trees: dict[tuple[str, Fineness, str], Node] = field(default_factory=dict, repr=False)

    def __repr__(self) -> str:
        return f"<IdsTable {self.source.name!r}: {len(self.forms):,} characters>"

    def tree(self, char: str, fineness: Fineness = "coarse", lang: str | None = None) -> Node:
        """The character as `lang` (by default zhs) writes it. One that the table does not split is a lone node."""
        return self.expand(Node(char), fineness, lang)

    def expand(self, tree: Node, fineness: Fineness = "coarse", lang: str | None = None) -> Node:
        """`tree` with its components replaced by their descriptions.

        "written" does so once; "coarse" goes on down to dictionary radicals; "fine" to shapes whose parts cross;
        "strokes" as far as the table goes.
        """
        return self._expanded(exact(tree), fineness, _REGIONS[as_lang(lang or "zhs")], ())

    def _expanded(self, tree: Node, fineness: Fineness, region: str, within: tuple[str, ...]) -> Node:
        if tree.parts:
            return Node(tree.symbol, tuple(self._expanded(part, fineness, region, within) for part in tree.parts))
        char = tree.symbol
        if char in within:
            raise HomoglyphError(f"{self.source}: {char} is described by itself: {' → '.join([*within, char])}.")
        if len(within) > 30:
            raise HomoglyphError(f"{self.source}: the description of {within[0]} is nested over 30 deep.")
        if (char, fineness, region) not in self._trees:
            self._trees[char, fineness, region] = self._split(char, fineness, region, within)
        return self._trees[char, fineness, region]

    def _split(self, char: str, fineness: Fineness, region: str, within: tuple[str, ...]) -> Node:
        whole = Node(char, name=char)
        if char not in self.forms or (fineness == "coarse" and char in _RADICALS):
            return whole
        # In brackets stands the form that a region gives the character only inside others.
        form = min(self.forms[char], key=lambda form: (region not in form.regions, f"[{region}]" in form.regions))
        written = exact(parse(form.description))
        symbols = {node.symbol for node in written.walk()}
        if written.symbol == char or symbols & _DEAD_ENDS or (symbols & _TANGLES and fineness in ("coarse", "fine")):
            return whole
        split = written if fineness == "written" else self._expanded(written, fineness, region, (*within, char))
        if sum(1 for _ in split.walk()) > MAX_SYMBOLS:
            raise HomoglyphError(f"{self.source}: {char} expands to over {MAX_SYMBOLS} symbols.")
        return Node(split.symbol, split.parts, char)


def _forms(fields: list[str]) -> tuple[Form, ...]:
    forms = []
    for entry in (_ENTRY.fullmatch(each) for each in fields if each[0] not in "*@"):
        assert entry  # the pattern matches any line
        checked_symbols(entry["ids"])
        forms.append(Form(entry["ids"], (entry["regions"] or entry["bare"] or "").replace("UCS2003", "")))
    if not forms:
        raise HomoglyphError("expected a character, a tab and its description.")
    return tuple(forms)


def _bytes_of(path: Path) -> bytes:
    try:
        with lzma.open(path) if path.suffix.lower() == ".xz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (lzma.LZMAError, EOFError):
        raise HomoglyphError(f"{path} is damaged or cut short.") from None
    check_limit(path, len(data), MAX_BYTES, "bytes of descriptions")
    return data


def load_ids(path: PathLike | None = None, *, encoding: str | None = None) -> IdsTable:
    """The table in `path`, or the one that `homoglyph data ids` fetched.

    A line is a character and its descriptions, with tabs between and perhaps its code point first, as in the tables of
    BabelStone, CHISE and cjkvi. The file may be packed with xz.
    """
    source = cache_folder() / "ids" / "IDS.TXT" if path is None else Path(path)
    if path is None and not source.exists():
        raise HomoglyphError("There is no table of descriptions. Run `homoglyph data ids`, or give one with --ids.")
    forms: dict[str, tuple[Form, ...]] = {}
    for number, line in enumerate(split_lines(decode(_bytes_of(source), source, encoding)), 1):
        cells = [text for cell in line.split("\t") if (text := cell.strip().strip('"'))]
        if cells and cells[0][0] not in "#;":
            char, *fields = [cell for cell in cells if cell[:2].upper() not in ("U+", "U-")] or cells[:1]
            try:
                forms[char] = forms.get(char, ()) + _forms(fields)
            except HomoglyphError as error:
                raise HomoglyphError(f"{source}, line {number}: {error}") from None
    if not forms:
        raise HomoglyphError(f"{source} holds no descriptions.")
    return IdsTable(forms, source)
