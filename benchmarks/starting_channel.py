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
from homoglyph.linking.calibrated.competition import Doubt, doubted, first_prior, link_beliefs
from homoglyph.linking.calibrated.distinct import distinct
from homoglyph.linking.records import Records
from homoglyph_synth.names.geonames import city_names
from homoglyph_synth.rendering import render_line

NAMES = 1800
FACES = ["Noto Serif CJK JP Regular", "Noto Sans CJK SC Regular", "Noto Serif CJK TC Bold", "AR PL UKai CN", "TW-Sung"]
FACES += ["IPAexMincho", "WenQuanYi Zen Hei", "NanumMyeongjo Regular", "NanumGothic Regular", "UnBatang", "UnDotum"]
LEVELS = ["newsprint", "microfilm", "bad-microfilm", "bad-microfilm"]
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
        [[*alike, *(0.3 * alike + 0.2), 30, 0, 0], [*(alike**0.75 + 0.1), *np.ones(features.BANDS), 1000, 30, 30]]
    )
    parts = np.ones((features.PARTS, features.PART_VALUES, features.PART_VALUES))
    parts[0, [features.NOTHING, features.SPECK], features.SPECK] = 300, 30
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
    # Synthetic lines are cropped cleanly. Real tables have more specks, and more words added or left out.
    moves, gaps = fitted.moves.copy(), [channel.INSERT, channel.DROP, channel.SPLIT, channel.MERGE]
    moves[:, gaps] = np.maximum(moves, start.moves)[:, gaps]
    by_kind[:, gaps] = np.maximum(by_kind, start.by_kind)[:, gaps]
    fitted.likeness[1, features.HALF] = start.likeness[1, features.HALF]  # and more glyphs cut in two
    parts = np.where(start.parts > 10, start.parts, fitted.parts)
    kept = {"moves": moves, "by_kind": by_kind, "likeness": fitted.likeness, "parts": parts}
    return replace(start, **{name: table.round(5) for name, table in kept.items()})


def trials(sets):
    """Differing pairs, against another reading or the true names, with all, half or a tenth of the partners there.

    In a sorted trial the partners are the first in name order, as when one volume of a directory is missing.
    """
    plans = [
        (2, 0.5, None, list),
        (0, 0.5, None, sorted),
        (2, 1.0, None, list),
        (2, 0.1, None, list),
        (0, 0.5, 300, list),
    ]
    for views in sets.values():
        for other, share, rows, order in plans:
            named = order(zip(views[0], views[1], views[other], strict=True))
            pairs = [(a, b) for _, a, b in named if a != b and a.strip() and b.strip()][:rows]
            yield posed([a for a, _ in pairs], [b for _, b in pairs[: int(share * len(pairs))]])


def raw_claims(problem, doubt):
    """Undiscounted evidence under the channel that is fitted with `doubt`, and which candidates are right."""
    scorer, rows = linker.fit(replace(problem, doubt=doubt))[1], np.arange(len(problem.left))
    keys = linker.candidates(problem, scorer, rows)
    claims = linker.weigh(replace(problem, doubt=Doubt(0, 0, 0)), scorer, rows, keys).claims
    partners = np.pad(problem.right.names, (0, len(problem.left.names) - len(problem.right.names)), constant_values=-2)
    return claims, keys == partners[problem.left.rows[problem.left.starts[:-1]], None]


def loss(values, cases):
    """Mean squared error of the probability of each row's likeliest link."""
    losses = []
    for claims, right in cases:
        beliefs = link_beliefs(doubted(claims, Doubt(*values)), first_prior(claims), sweeps=60)[0]
        best = np.arange(len(beliefs)), beliefs.argmax(axis=1)
        losses.append(((beliefs[best] - right[best]) ** 2).mean())
    return np.mean(losses)


if __name__ == "__main__":
    store = Path(sys.argv[1])
    if not store.exists():
        store.write_text(json.dumps(read_twice(random.Random(0))))
    readings = json.loads(store.read_text())
    channel.save_channel(fit_start(readings), channel.STARTING_FILE)
    problems, values = list(trials(readings)), np.array([0.15, -0.3, 3])
    for _ in range(2):
        cases = [raw_claims(problem, Doubt(*values)) for problem in problems]
        options = {"maxfev": 40, "initial_simplex": [values, *(values + np.diag([0.1, 0.4, 3]))]}
        best = minimize(
            loss, values, args=(cases,), method="Nelder-Mead", bounds=[(0, 0.8), (-2, 3), (0, 30)], options=options
        )
        values = best.x
        print(f"{Doubt(*values.round(2).tolist())}: squared error {best.fun:.4f}", flush=True)
