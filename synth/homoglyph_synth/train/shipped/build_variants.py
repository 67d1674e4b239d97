"""Build variants.tsv from Unihan and OpenCC.

    python -m homoglyph_synth.train.shipped.build_variants UNIHAN_FOLDER

The folder holds Unihan_Variants.txt.bz2 and Unihan_OtherMappings.txt.bz2, as Debian's unicode-data installs them.
Each source gives links from a form to the standard (Traditional) character that it stands for.
"""

import bz2
import re
import subprocess
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from homoglyph.files import write_text
from homoglyph.text.scripts import code_points, tiers
from homoglyph.text.variants import FORMAT, HONG_KONG, JAPANESE, OTHER, SIMPLIFIED, TABLE, TAIWAN

# Form, then standard: spellings of names and of old prints that the sources lack, or list among mere synonyms.
_ADDED = """
𠮷吉 𡈽土 邉邊 嶋島 嶌島 嶹島 﨑崎 嵜崎 冨富 舘館 桒桑 渕淵 渊淵 槗橋 𣘺橋 濵濱 曻昇 靏鶴 靎鶴 籏旗 籔藪 薮藪
埜野 斈學 逹達 㐂喜 淸清 靑青 敎教 飮飲 尙尚 旣既 姸妍 硏研 鎭鎮 皡皞 屛屏 甁瓶 幷并 呑吞 廻迴 廼迺 窓窗 隷隸
韮韭 靭韌 靱韌 鰐鱷 欝鬱 竪豎 疎疏 栢柏 毘毗 妬妒 賸剩 倣仿 玆茲 艷豔 汚汙 竃竈 莵菟 蘂蕊 蕋蕊 壷壺 賎賤 頚頸
侭儘 鯵鰺 鴬鶯 蛎蠣 潅灌 諌諫 砿礦 梼檮 迩邇 蝿蠅 篭籠 屡屢 箪簞 顛顚 嚢囊 頬頰 剥剝 躯軀 𠮟叱 冝宜 穐秋 龝秋
舩船 髙高 邨村 峩峨 嵳嵯 凉涼 决決 况況 无無
"""
# Different characters that a source joins: through a clash of two countries' short forms, a loan, or a slip.
_APART = "沪濾 連聯 鯰鮎 睪睾 么幺 己已 己巳 已巳 栃櫔 藤籐 机几 钻鉆 沈瀋 像象"


class Link(NamedTuple):
    form: str
    standard: str
    kind: str
    # Of a form's several standards (发: 發, 髮), only the first is folded with it.
    first: bool


def _opencc(name: str) -> Iterator[tuple[str, list[str]]]:
    home = Path(str(files("opencc"))) / "clib"
    with TemporaryDirectory() as folder:
        source, dump = home / "share" / "opencc" / f"{name}.ocd2", Path(folder) / "dump.txt"
        subprocess.run([home / "bin" / "opencc_dict", "-i", source, "-o", dump, "-f", "ocd2", "-t", "text"], check=True)
        for line in dump.read_text("utf-8").splitlines():
            char, *others = line.split()
            yield char, others


def _unihan(folder: Path, part: str, field: str) -> Iterator[tuple[str, list[str]]]:
    """Each character with those that `field` names, the one with most witnesses first."""
    text = bz2.decompress((folder / f"Unihan_{part}.txt.bz2").read_bytes()).decode()
    for code, value in re.findall(rf"^U\+(\w+)\t{field}\t(.*)$", text, re.MULTILINE):
        named = sorted(re.findall(r"U\+(\w+)(\S*)", value), key=lambda each: -each[1].count("k"))
        yield chr(int(code, 16)), [chr(int(other, 16)) for other, _ in named]


def _rarity(char: str) -> int:
    return int(tiers(code_points(char))[0])


def _listed_links(folder: Path) -> Iterator[Link]:
    for name, kind in (("STCharacters", SIMPLIFIED), ("JPShinjitaiCharacters", JAPANESE)):
        for form, standards in _opencc(name):
            others = [standard for standard in standards if standard != form]
            yield from (Link(form, standard, kind, standard == others[0]) for standard in others)
    for name, kind in (("TSCharacters", SIMPLIFIED), ("TWVariants", TAIWAN), ("HKVariants", HONG_KONG)):
        for standard, forms in _opencc(name):
            yield from (Link(form, standard, kind, form == forms[0]) for form in forms)
    for old, news in _unihan(folder, "OtherMappings", "kJinmeiyoKanji"):
        yield from (Link(new, old, JAPANESE, True) for new in news)
    for form, standards in _unihan(folder, "Variants", "kTraditionalVariant"):
        yield from (Link(form, standard, SIMPLIFIED, len(standards) == 1) for standard in standards)
    for form, twins in _unihan(folder, "Variants", "kZVariant"):
        yield from (Link(form, twin, OTHER, True) for twin in twins)
    yield from (Link(pair[0], pair[1], OTHER, True) for pair in _ADDED.split())


def _links(folder: Path) -> list[Link]:
    apart = set(map(frozenset, _APART.split()))

    def sound(form: str, standard: str) -> bool:
        stable = unicodedata.is_normalized("NFC", form + standard)
        return stable and form != standard and {form, standard} not in apart

    links = [link for link in _listed_links(folder) if sound(link.form, link.standard)]
    # Unihan's semantic variants include synonyms and loans (完 and 煙), and chain into huge classes. So only a rare
    # character takes such a link, only one, and only to a commoner character.
    linked = {link.form for link in links} | {link.standard for link in links if _rarity(link.form) == 0}
    for form, others in _unihan(folder, "Variants", "kSemanticVariant"):
        order = (_rarity(form), form)
        commoner = sorted((o for o in others if (_rarity(o), o) < order and sound(form, o)), key=_rarity)
        if commoner and _rarity(form) > 0 and form not in linked:
            links.append(Link(form, commoner[0], OTHER, True))
    return links


def _representatives(links: list[Link]) -> dict[str, str]:
    """For each character, the commonest one that it is joined to by first choices."""
    classes: dict[str, set[str]] = {}
    for link in links:
        if link.first:
            joined = classes.get(link.form, {link.form}) | classes.get(link.standard, {link.standard})
            classes.update(dict.fromkeys(joined, joined))
    return {char: min(members, key=lambda member: (_rarity(member), member)) for char, members in classes.items()}


def build(folder: Path) -> str:
    links = _links(folder)
    representatives = _representatives(links)
    standards = defaultdict[str, set[str]](set)
    for link in links:
        standards[link.form].add(link.kind + link.standard)
    unihan = bz2.decompress((folder / "Unihan_Variants.txt.bz2").read_bytes()).decode()
    head = [
        FORMAT,
        f"# Derived from Unihan {re.findall('Unicode version: (.*)', unihan)[0]} (© Unicode, Inc., Unicode License) "
        f"and OpenCC {version('opencc')} (Carbo Kuo and contributors, Apache-2.0) by build_variants.py.",
        "# A character, what it folds to, and each standard that it is a form of, after the letter of its kind.",
    ]
    rows = (
        f"{char}\t{representatives.get(char, char)}\t{''.join(sorted(standards[char]))}"
        for char in sorted({*standards, *representatives})
    )
    return "\n".join([*head, *rows]) + "\n"


if __name__ == "__main__":
    write_text(TABLE, build(Path(sys.argv[1])))
