"""Simulated linking tasks of many shapes: any size, overlap and noise, with the answers known."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from homoglyph.linking.calibrated.alphabets import HALVES_FILE
from homoglyph.linking.calibrated.numerals import in_digits
from homoglyph.text.blocks import UNIFIED_HAN
from homoglyph.text.variants import variants_of
from homoglyph_synth.train.shipped.link_names import Corpus

Reader = Callable[[int], str]
_FORM_LETTERS = "株式会社有限股份公司"
_WORD = re.compile("[ァ-ヿ]+|[ぁ-ゖ]+|[A-Za-z]+|[0-9]+|..")
_WAYS = ("first", "last", "before", "after", "ending", "family", "series", "series")
_SERIES_OF = ("一二三四五", "東东西南北", "上中下", "동서남북", "12345")
_SERIES, _SPECKS, _FEW = "".join(_SERIES_OF), "・.,'`-_|:", 40
_LAST, _NOTHING = slice(-1, None), slice(0, 0)
_MOST_ROWS, _MOST_KEYS = 2000, 30_000


class Task(NamedTuple):
    """Cells and the true name of each. With no right table, the task is to find the left one's duplicates."""

    left: list[str]
    left_truth: list[str]
    right: list[str] | None
    right_truth: list[str]


def _by_letter(truth: str, reading: str) -> list[str]:
    """What was read for each character of `truth`."""
    letters = [*truth]
    for edit in reversed(list(Levenshtein.editops(truth, reading))):
        place, written = min(edit.src_pos, len(truth) - 1), "" if edit.tag == "delete" else reading[edit.dest_pos]
        if edit.tag == "insert":
            written = written + letters[place] if edit.src_pos == place else letters[place] + written
        letters[place] = written
    return letters


def _words(name: str) -> tuple[slice, slice]:
    """The first and the last word of a name's stem, as far as its scripts show them."""
    first, last = len(name) - len(name.lstrip(_FORM_LETTERS)), len(name.rstrip(_FORM_LETTERS))
    head, tail = (_WORD.match(stem) for stem in (name[first:last], name[first:last][::-1]))
    return slice(first, first + (head.end() if head else 0)), slice(last - (tail.end() if tail else 0), last)


def _spliced(views: list[list[str]], name: int, lost: slice, donor: int, word: slice) -> list[str]:
    """In each view, a name with a word of another in place of a stretch of its own."""
    found = []
    for view in views:
        letters, new = (_by_letter(views[0][each], view[each]) for each in (name, donor))
        letters[lost] = new[word]
        found.append("".join(letters))
    return found


def _relatives(views: list[list[str]], name: int, way: str, donors: list[int], rng: random.Random) -> list[list[str]]:
    """The views of a relative of `name`; and for a family, those of another that takes that name's place."""
    (head, tail), chosen = _words(views[0][name]), rng.sample(donors, 2)
    before, after, words = slice(head.start, head.start), slice(tail.stop, tail.stop), _words(views[0][chosen[0]])
    if way == "series":
        place = rng.choice([before, after, slice(head.start + 1, head.start + 1)])
        marks = [slice(at := min(map(views[0][each].index, {*views[0][each]} & {*_SERIES})), at + 1) for each in chosen]
        return [_spliced(views, name, place, each, mark) for each, mark in zip(chosen, marks, strict=True)]
    if way == "family":
        return [_spliced(views, name, after, each, _words(views[0][each])[1]) for each in chosen]
    if way == "ending":
        lost, word = (_LAST, _NOTHING) if views[0][name][-1] == views[0][chosen[0]][-1] else (after, _LAST)
        return [_spliced(views, name, lost, chosen[0], word)]
    lost = {"first": head, "last": tail, "before": before, "after": after}[way]
    return [_spliced(views, name, lost, chosen[0], words[way in ("last", "after")])]


def _donors(truths: list[str], way: str, rng: random.Random) -> list[int]:
    """The names that lend their words: any, or so few that the same difference comes again and again."""
    donors = list(range(len(truths)))
    if way == "series":
        members = rng.choice(_SERIES_OF)
        donors = [name for name in donors if (found := {*truths[name]} & {*_SERIES}) and found <= {*members}]
    elif way == "ending":
        times = Counter(name[-1] for name in truths)
        donors = [name for name in donors if times[truths[name][-1]] > len(truths) / 50]
    return rng.sample(donors, min(len(donors), rng.choice([6, 20, len(donors)])))


def _with_relatives(corpus: Corpus, names: list[int], rng: random.Random) -> tuple[Corpus, list[int]]:
    """Some of `names` give way to relatives of the others, spliced with their readings from two real names.

    Lists differ in how their names are related, so each task has a few ways of its own.
    """
    views, share = [list(view) for view in corpus.views], rng.choice([0, 0, 0.02, 0.06, rng.uniform(0.1, 0.4)])
    share = max(share, rng.choice([0, 0.2]) * (len(names) < _FEW))  # or no tiny task would have a relative
    ways = [(way, donors) for way in rng.choices(_WAYS, k=3) if len(donors := _donors(views[0], way, rng)) > 1]
    known, names = set(views[0]), list(names)
    for _ in range(sum(rng.random() < share for _ in names) if ways and len(names) > 1 else 0):
        slots = rng.sample(range(len(names)), 2)
        for slot, spliced in zip(slots, _relatives(views, names[slots[1]], *rng.choice(ways), rng), strict=False):
            if len(spliced[0]) > 1 and spliced[0] not in known:
                known.add(spliced[0])
                names[slot] = len(views[0])
                for view, text in zip(views, spliced, strict=True):
                    view.append(text)
    return Corpus(views, [name for name in corpus.others if name not in known]), names


def _initials(corpus: Corpus) -> Corpus:
    """Names of one character."""
    firsts = {name[0]: row for row, name in enumerate(corpus.views[0])}.values()
    return Corpus([[_by_letter(corpus.views[0][row], view[row])[0] for row in firsts] for view in corpus.views], [])


def _partly(truth: str, reading: str, kept: float, rng: random.Random) -> str:
    """The reading with only some of its errors: a better scan."""
    letters = zip(truth, _by_letter(truth, reading), strict=True)
    return "".join(read if rng.random() < kept else char for char, read in letters)


def _blotted(text: str, rubbish: str, rng: random.Random) -> str:
    """A stretch is cut off, or lost under a stamp or a fold and read as something else."""
    length = min(rng.choice([1, 1, 2, 2, 3, 4, 6]), max(len(text) - 1, 0))
    first = rng.choice([0, len(text) - length, rng.randint(0, len(text) - length)])
    return (
        text[:first] + "".join(rng.choices(rubbish, k=rng.choice([0, rng.randint(0, length)]))) + text[first + length :]
    )


@cache
def _halves() -> dict[str, str]:
    return dict(row.split("\t") for row in HALVES_FILE.read_text("utf-8").splitlines())


def _cut_apart(text: str, rng: random.Random) -> str:
    """One glyph is read as two, as happens in print that is widely spaced. Lines cropped cleanly seldom show it."""
    places = [place for place, char in enumerate(text) if len(_halves().get(char, "")) > 1]
    if not places:
        return text
    parts = _halves()[text[place := rng.choice(places)]]
    return (
        text[:place] + rng.choice(parts[: len(parts) // 2]) + rng.choice(parts[len(parts) // 2 :]) + text[place + 1 :]
    )


def _other_forms(text: str) -> str:
    return "".join(next((form for form in variants_of(char) if UNIFIED_HAN.holds(form)), char) for char in text)


def _form_moved(text: str) -> str:
    return re.sub("(..会社)(.+)|(.+)(..会社)", r"\2\1\4\3", text)


def _form_dropped(text: str) -> str:
    return re.sub("..会社|(股份)?有限公司", "", text)


def _respelling(rng: random.Random) -> Callable[[str], str]:
    """Some tables print some or all of their names in another way."""

    def with_placeholder(text: str) -> str:
        place = rng.randrange(len(text) + 1)
        return text[:place] + "〓" * (place < len(text)) + text[place + 1 :]

    ways: list[Callable[[str], str]] = [_other_forms, _other_forms, _form_moved, _form_dropped, in_digits]
    respell = rng.choice([*ways, with_placeholder, lambda text: text[::-1]])
    share = rng.choice([0, 0, 0, 0, 0.2, 1])
    return lambda text: respell(text) if rng.random() < share else text


def _reader(corpus: Corpus, views: list[int], rng: random.Random) -> Reader:
    """One table's engine: how many rows it damages, how badly, and whether in whole stretches."""
    damaged, kept = (rng.choice([1, rng.uniform(least, 1)]) for least in (0.05, 0.3))
    blots = rng.choice([0, 0, 0, rng.uniform(0.02, 0.3), rng.uniform(0.3, 0.9)])
    kept, specks = kept * (1 - blots), rng.choice([0, 0, 0.03, 0.1])
    truths, cuts = corpus.views[0], rng.choice([0, 0.03, 0.15])
    rubbish = "".join(
        char for truth, read in zip(truths, corpus.views[1], strict=True) for char in read if char not in truth
    )

    def read(name: int) -> str:
        text = truths[name]
        if rng.random() < damaged:
            text = _partly(text, corpus.views[rng.choice(views)][name], kept, rng)
            text = _cut_apart(text, rng) if rng.random() < cuts else text
            while rng.random() < blots * (1 if text == truths[name] else 0.4):
                text = _blotted(text, rubbish, rng)
            text = "".join(rng.choice(_SPECKS) * (rng.random() < specks) + char for char in [*text, ""])
        return text

    return read


def _log_uniform(rng: random.Random, least: float, most: float) -> int:
    return round(math.exp(rng.uniform(math.log(least), math.log(most))))


def _names(truths: list[str], count: int, rng: random.Random) -> list[int]:
    """At random, or from families that share their beginnings or their ends, as one trade's or one town's names do."""
    if rng.random() < 0.6:
        return rng.sample(range(len(truths)), count)
    step, family = rng.choice([1, -1]), rng.choice([2, 4, 10, 40])
    order = sorted(range(len(truths)), key=lambda name: truths[name][::step])
    runs = [order[first : first + family] for first in range(0, len(order), family)]
    chosen = [name for run in rng.sample(runs, len(runs)) for name in run][:count]
    return chosen if rng.random() < 0.2 else rng.sample(chosen, count)


def _repeated(names: list[int], count: int, rng: random.Random) -> list[int]:
    return rng.choices(names, [(rank + 3) ** -0.7 for rank in rng.sample(range(len(names)), len(names))], k=count)


def _one_table(corpus: Corpus, names: list[int], twice: list[int], clean: bool, rng: random.Random) -> Task:
    rows = (names + (_repeated(twice, len(twice) * rng.choice([1, 1, 2, 4]), rng) if twice else []))[-_MOST_ROWS:]
    read, truths = corpus.views[0].__getitem__ if clean else _reader(corpus, [1, 2], rng), corpus.views[0]
    return Task(list(map(read, rows)), [truths[name] for name in rows], None, [truths[name] for name in rows])


def _without_exact(task: Task, right: list[str]) -> Task:
    """As when the rows that match exactly have been dealt with."""
    sides = [list(zip(*side, strict=True)) for side in ((task.left, task.left_truth), (right, task.right_truth))]
    exact = {name for _, name in set(sides[0]) & set(sides[1])}
    return Task(*([row[part] for row in side if row[1] not in exact] for side in sides for part in (0, 1)))


def simulate(corpus: Corpus, rng: random.Random, *, tiny: bool) -> Task:
    if tiny and rng.random() < 0.1 and len((initials := _initials(corpus)).views[0]) > 200:
        corpus = initials
    least, most = (1, 60) if tiny else (60, min(_MOST_ROWS, len(corpus.views[0]) // 2))
    rows = _log_uniform(rng, least, most) if tiny else round(rng.uniform(least**0.5, most**0.5) ** 2)
    keys = rng.choice([rows, rows, _log_uniform(rng, max(rows / 30, 1), most)])
    share, clean = rng.choice([0, 0.05, 0.1, 0.1, 0.2, 0.3, 0.5, 0.5, 0.7, 0.9, 1]), rng.random() < 0.1
    shared = min(sum(rng.random() < share for _ in range(rows)), keys)
    corpus, names = _with_relatives(corpus, _names(corpus.views[0], rows + keys - shared, rng), rng)
    truths, views, left, right = corpus.views[0], rng.sample([1, 2], 2), names[:rows], names[rows - shared :]
    if rng.random() < 0.18 and rows > 3:
        return _one_table(corpus, left, left[:shared], clean, rng)
    if many := rng.random() < 0.33:  # vouchers against a register
        left = _repeated(left[:: rng.choice([1, 1 + rows // 300])], min(rows * rng.choice([1, 3, 6]), _MOST_ROWS), rng)
    typed = clean or many or rng.random() < 0.3
    if not typed and rng.random() < 0.1:  # the right table has duplicates of its own
        right = right + rng.sample(right, len(right) // 2)
    read_left = truths.__getitem__ if clean else _reader(corpus, views[: 1 + many], rng)
    cells = list(map(truths.__getitem__ if typed else _reader(corpus, views[1:], rng), right))
    others = []
    if typed and corpus.others and rng.random() < (0.03 if tiny else 0.2):  # a far larger register
        others = rng.sample(corpus.others, min(_log_uniform(rng, 1000, _MOST_KEYS), len(corpus.others)))
    left_truth, right_truth = ([truths[name] for name in side] for side in (left, right))
    task = Task(list(map(_respelling(rng), map(read_left, left))), left_truth, cells + others, right_truth + others)
    return _without_exact(task, cells + others) if not clean and rng.random() < 0.12 else task
