"""Lists of names of different things, and real engines' readings of them, for fitting the linker's shipped weights.

The words come from IPADIC (Debian's mecab-ipadic) and jieba's dictionary (python3-jieba). Real lists matter, because
their names are related as users' are. Where there is none, names are put together from real parts.
"""

import json
import random
import unicodedata
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

from homoglyph.engines import load_engine
from homoglyph.files import write_text
from homoglyph.glyphs.fonts import draws, find_faces, select_faces
from homoglyph.text.hanja import hanja_readings
from homoglyph_synth.rendering import render_line

IPADIC, JIEBA = Path("/usr/share/mecab/dic/ipadic"), Path("/usr/lib/python3/dist-packages/jieba/dict.txt")
_FACES = ["Noto Serif CJK JP Regular", "Noto Sans CJK SC Regular", "Noto Serif CJK TC Bold", "AR PL UKai CN"]
_FACES += ["IPAexMincho", "WenQuanYi Zen Hei", "NanumMyeongjo Regular", "NanumGothic Regular", "UnBatang", "UnDotum"]
_LIGHT, _HEAVY = ["scan", "photocopy", "newsprint"], ["photocopy", "newsprint", "microfilm", "bad-microfilm"]
_READ, _MADE = 4500, 20_000  # names of a list that are read, and that are put together
_FAMILY = 12  # names in a row, in sorted order, that are read together

_TAIWANESE_TRADES = (
    "工業 工業 企業 企業 實業 科技 食品 機械 精密工業 化學 電子 印刷 塑膠 鐵工廠 紡織 金屬 興業 生物科技"
)
_JAPANESE_TRADES = (
    "工業 商事 建設 産業 製作所 電機 運輸 物産 サービス システム 販売 化学 印刷 商店 不動産 ホールディングス"
)
_REGIONS = "北海道 東北 関東 中部 関西 中国 四国 九州 東京 大阪 東日本 西日本"


class Corpus(NamedTuple):
    """`views[0]` are true names, and the other views are readings of them. `others` were not read."""

    views: list[list[str]]
    others: list[str]


def ipadic_words(part: str) -> list[str]:
    rows = (IPADIC / f"{part}.csv").read_text("euc_jp").splitlines()
    return sorted({unicodedata.normalize("NFKC", row.split(",")[0]) for row in rows if row.index(",") > 1})


def jieba_words(tag: str | None = None) -> list[str]:
    rows = map(str.split, JIEBA.read_text("utf-8").splitlines())
    return sorted({word for word, _, kind in rows if tag in (None, kind) and len(word) > 1})


def _japanese_firms(rng: random.Random) -> list[str]:
    """Real organisations, a fifth of them with affiliates, and shops named after families."""
    stems, people, trades = ipadic_words("Noun.org"), ipadic_words("Noun.name"), _JAPANESE_TRADES.split()
    stems = [stem for stem in stems if len(stem) > 2 and not stem.endswith(("大", "高", "中", "大学"))]
    for parent in rng.sample(stems, len(stems) // 5):
        stems += [parent[: rng.choice([2, 9])] + ending for ending in rng.sample(trades + _REGIONS.split(), 2)]
    stems += [rng.choice(people) + rng.choice(trades) for _ in range(_MADE // 8)]
    shapes = ["株式会社{}"] * 4 + ["{}株式会社"] * 5 + ["有限会社{}"]
    return [rng.choice(shapes).format(stem) for stem in sorted(set(stems))]


def _zipf(rng: random.Random, words: list[str], count: int) -> list[str]:
    return rng.choices(words, [1 / (rank + 2) for rank in range(len(words))], k=count)


def _taiwanese_firms(rng: random.Random, given_names: list[str], nouns: list[str]) -> list[str]:
    """Firms take their characters from the same lucky few as people do, and name a trade or two."""
    chars, counts = zip(*Counter("".join(given_names)).most_common(1500), strict=True)
    weights, trades = [times**0.7 for times in counts], [*_TAIWANESE_TRADES.split(), *rng.sample(nouns, 400)]
    forms = ["股份有限公司"] * 4 + ["有限公司"] * 4 + ["社", "工廠"]
    stems = {
        "".join(rng.choices(chars, weights, k=rng.choice([2, 2, 2, 3])))
        + rng.choice([trade] * 5 + ["", f"{trade}工業"])
        for trade in _zipf(rng, trades, _MADE)
    }
    firms = [stem + rng.choice(forms) for stem in sorted(stems)]
    return firms + [firm + rng.choice(["二廠", "三廠", "桃園廠", "台中廠"]) for firm in rng.sample(firms, _MADE // 25)]


def _korean_places(rng: random.Random, places: list[str]) -> list[str]:
    """Villages are two Sino-Korean syllables, and a few districts are divided into numbered ones."""
    hangul = dict(zip(*hanja_readings().tolist(), strict=True))
    stems = sorted({stem for name in places if min(stem := name[:2].translate(hangul)) >= "가"})
    divided = [f"{stem}{rng.choice(['{}동', '제{}동', '동{}가'])}" for stem in rng.sample(stems, len(stems) // 25)]
    numbered = [name.format(number) for name in divided for number in range(1, rng.randint(3, 6))]
    return [stem + rng.choice("리리리리리동동면읍") for stem in stems] + numbered


def _addresses(rng: random.Random, places: list[str]) -> list[str]:
    towns = [f"{rng.choice(places[::2000])[:2]}県{city[:3]}市" for city in rng.sample(places, 300)]
    streets = [town + rng.choice(places) for town in _zipf(rng, towns, _MADE // 5)]
    lots = ("-".join(str(rng.randint(1, most)) for most in rng.choice([(5, 20, 30), (900,), (90, 9)])) for _ in count())
    return [street + lot for street, lot in zip(rng.choices(streets, k=_MADE), lots, strict=False)]


def name_lists(rng: random.Random) -> dict[str, list[str]]:
    """By script and kind, as in "ja places"."""
    from opencc import OpenCC

    traditional, places = OpenCC("s2t").convert, ipadic_words("Noun.place")
    people = [traditional(name) for name in jieba_words("nr") if len(name) == 3]
    nouns = [traditional(noun) for noun in jieba_words("n")[::20] if len(noun) == 2]
    lists = {
        "ja places": places,
        "ja firms": _japanese_firms(rng),
        "ja addresses": _addresses(rng, places),
        "zhs places": jieba_words("ns"),
        "zhs organisations": jieba_words("nt"),
        "zht people": people,
        "zht firms": _taiwanese_firms(rng, [name[1:] for name in people], nouns),
        "ko places": _korean_places(rng, places + jieba_words("ns")),
    }
    return {kind: sorted(set(names)) for kind, names in lists.items()}


def _read(kind: str, names: list[str], rng: random.Random) -> Corpus:
    lang, faces = kind.split()[0], select_faces(find_faces(), _FACES)
    starts = rng.sample(range(0, len(names), _FAMILY), _READ // _FAMILY // 3)
    chosen = {name for start in starts for name in names[start : start + _FAMILY]} | {
        *rng.sample(names, min(_READ * 2 // 3, len(names)))
    }
    usable = {name: able for name in sorted(chosen) if (able := [face for face in faces if draws(face, name)])}
    views = [list(usable)]
    for engine, levels in (("tesseract" if lang == "ko" else "rapidocr", _HEAVY), ("tesseract", _LIGHT)):
        images = [
            render_line(name, rng.choice(able), level=rng.choice(levels), seed=rng.getrandbits(32))
            for name, able in usable.items()
        ]
        views.append([reading.text for reading in load_engine(engine, lang=lang, threads=1).read_lines(images)])
    return Corpus(views, [name for name in names if name not in usable])


def corpora(folder: Path) -> dict[str, Corpus]:
    """Each list with its readings, which are kept in `folder`. Reading needs Tesseract and system fonts."""
    found = {}
    for kind, names in name_lists(random.Random(0)).items():
        store = folder / f"{kind.replace(' ', '-')}.json"
        if not store.exists():
            write_text(store, json.dumps(_read(kind, names, random.Random(kind))))
        found[kind] = Corpus(*json.loads(store.read_text()))
    return found
