"""Fit what the calibrated method believes before it sees a table, on synthetic readings of our own.

    python benchmarks/starting_channel.py readings.json

Renders and reads the names unless that file exists (this needs Tesseract and system fonts), rewrites the shipped
starting channel, and prints the best `Doubt` for linking/calibrated/competition.py. Run it after changing the encoder.
"""

import json
import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from homoglyph.engines import load_engine
from homoglyph.glyphs.fonts import draws, find_faces, select_faces
from homoglyph.glyphs.space import load_space
from homoglyph.linking.calibrated import channel, features, linker
from homoglyph.linking.calibrated.competition import Doubt
from homoglyph.linking.calibrated.distinct import distinct
from homoglyph.linking.records import Records
from homoglyph_synth.names.geonames import city_names
from homoglyph_synth.rendering import render_line

NAMES = 1800
FACES = ["Noto Serif CJK JP Regular", "Noto Sans CJK SC Regular", "Noto Serif CJK TC Bold", "AR PL UKai CN", "TW-Sung"]
FACES += ["IPAexMincho", "WenQuanYi Zen Hei", "NanumMyeongjo Regular", "NanumGothic Regular", "UnBatang", "UnDotum"]
LEVELS = ["photocopy", "newsprint", "microfilm"]
TRADES = [
    "",
    "",
    "",
    "",
    "工業",
    "工業",
    "企業",
    "企業",
    "實業",
    "科技",
    "食品",
    "機械",
    "精密工業",
    "化學",
    "電子",
    "印刷",
]


def name_lists(rng):
    """Places, and two families that share much: firms and Korean villages, put together from parts of place names."""
    from opencc import OpenCC

    chinese, korean = sorted(set(city_names("zhs", ["CN"]))), sorted(set(city_names("ko", [])))
    stems = OpenCC("s2t").convert("".join(name[:2] for name in chinese))
    syllables = "".join(name[:2] for name in city_names("ko", ["KR", "KP"]) + korean[:200])
    forms, plants = ["股份有限公司"] * 3 + ["有限公司"] * 2 + ["社"], [""] * 12 + ["二廠", "桃園廠", "台中廠"]
    firms = {"".join([*rng.sample(stems, 2), *map(rng.choice, (TRADES, forms, plants))]) for _ in range(2 * NAMES)}
    villages = {"".join(rng.sample(syllables, 2)) + rng.choice("리리리리동동면읍") for _ in range(2 * NAMES)}
    lists = {"zhs": chinese, "zht": sorted(firms), "ja": sorted(set(city_names("ja", ["JP"]))), "ko": sorted(villages)}
    return {lang: rng.sample(names, min(NAMES, len(names))) for lang, names in lists.items()}


def read_twice(rng):
    faces, sets = select_faces(find_faces(), FACES), {}
    for lang, names in name_lists(rng).items():
        usable = {name: able for name in names if (able := [face for face in faces if draws(face, name)])}
        views = [list(usable)]
        for engine in ("tesseract" if lang == "ko" else "rapidocr", "tesseract"):
            images = [
                render_line(name, rng.choice(able), level=rng.choice(LEVELS), seed=rng.getrandbits(32))
                for name, able in usable.items()
            ]
            views.append([reading.text for reading in load_engine(engine, lang=lang).read_lines(images)])
        sets[lang] = views
    return sets


def guess():
    """Where fitting starts: most characters are kept, look-alikes are favoured, specks come and go freely."""
    moves = np.tile([0.75, 0.18, 0.03, 0.03, 0.006, 0.004, 0.6], (channel.STATES, 1))
    moves[channel.INSERTED, channel.INSERT] = moves[channel.DROPPED, channel.DROP] = 0.2
    by_kind = np.ones((features.KINDS, channel.MOVES))
    by_kind[:, channel.STOP] = 0
    by_kind[features.NOTHING] = [0, 0, 1, 0, 0, 0, 1]
    by_kind[features.SPECK, channel.DROP] = 40
    cosines = 1 - (np.arange(features.BANDS) + 0.5) / features.BANDS
    alike = 0.1 * np.exp(10 * cosines.clip(0, 0.9))
    likeness = np.array(
        [[*alike, *(0.3 * alike + 0.2), 0, 0], [*(alike**0.75 + 0.1), *np.ones(features.BANDS), 30, 30]]
    )
    parts = np.ones((features.PARTS, features.PART_VALUES, features.PART_VALUES))
    parts[0, [features.NOTHING, features.SPECK], features.SPECK] = 100, 30
    for jamo in parts[2:]:
        jamo[1:, 1:] = 0.8 + 1.2 * np.eye(features.PART_VALUES - 1)
    plain = np.ones((features.CONTEXTS, channel.MOVES))
    return channel.Channel(moves, by_kind, plain, likeness, parts, np.empty((0, 1 + channel.MOVES)), np.empty((0, 3)))


def posed(left, right):
    return linker.pose(distinct(Records.of(left)), distinct(Records.of(right)), load_space(), None)


def fit_start(sets):
    """Only what holds for any engine and table is kept: no single character's habits, and no table's contexts."""
    problem = posed(*([text for views in sets.values() for text in views[view]] for view in (1, 2)))
    known = (problem.left.names >= 0) & (problem.right.names >= 0)
    start = guess()
    fitted = linker.fit_pairs(problem, problem.left.names[known], problem.right.names[known], start)
    usual = np.exp(np.log(fitted.by_context[problem.sides.contexts]).mean(axis=0))
    by_kind = fitted.by_kind * usual
    # These names hold no specks but the engines' own, which are too few to overrule the guess that specks are cheap.
    by_kind[features.SPECK] = np.maximum(by_kind[features.SPECK], start.by_kind[features.SPECK])
    parts = np.where(start.parts > 10, start.parts, fitted.parts)
    kept = {"moves": fitted.moves, "by_kind": by_kind, "likeness": fitted.likeness, "parts": parts}
    return replace(start, **{name: table.round(5) for name, table in kept.items()})


def trials(sets):
    """Differing pairs against another reading or the true names, with all, half or a fifth of the partners there."""
    shares = [(2, 0.5), (0, 0.5), (2, 1.0), (2, 0.5), (0, 0.2)]
    for views, (other, share) in [
        (views, plan) for n, views in enumerate(sets.values()) for plan in shares[n % 2 :: 3]
    ]:
        pairs = [(a, b) for a, b in zip(views[1], views[other], strict=True) if a != b and a.strip() and b.strip()]
        yield posed([a for a, _ in pairs], [b for _, b in pairs[: int(share * len(pairs))]])


def loss(values, problems):
    """Log loss of each row's best link."""
    total = []
    for problem in problems:
        doubting = replace(problem, doubt=Doubt(values[0], values[1], abs(values[2])))
        weighed, beliefs = linker.believe(doubting, linker.fit(doubting)[1], 1, exclusive=False)
        names, best = problem.left.names, beliefs.argmax(axis=1)[problem.left.names]
        partners = np.pad(problem.right.names, (0, len(names) - len(problem.right.names)), constant_values=-2)
        chance = beliefs[names, best].clip(1e-4, 1 - 1e-4)
        total.append(-np.log(np.where(weighed.claims.keys[names, best] == partners, chance, 1 - chance)).mean())
    print(np.round(values, 3), np.round(total, 3), round(float(np.mean(total)), 4), flush=True)
    return np.mean(total)


if __name__ == "__main__":
    store = Path(sys.argv[1])
    if not store.exists():
        store.write_text(json.dumps(read_twice(random.Random(0))))
    readings = json.loads(store.read_text())
    channel.save_channel(fit_start(readings), channel.STARTING_FILE)
    simplex = [[1, 0.5, 1], [0.8, 0.5, 1], [1, 1.1, 1], [1, 0.5, 3]]
    options = {"maxfev": 20, "initial_simplex": simplex}
    print(minimize(loss, simplex[0], args=(list(trials(readings)),), method="Nelder-Mead", options=options).x)
