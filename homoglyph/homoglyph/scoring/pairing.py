"""Pairing readings with their truth: by name where both sides have names, and otherwise by position.

Whatever could pair a text with another's truth stops the run.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from homoglyph.errors import HomoglyphError
from homoglyph.files import natural_order
from homoglyph.formats.folders import same_names
from homoglyph.formats.tables.headers import plain_name
from homoglyph.formats.text import split_lines
from homoglyph.scoring.rows import grouped_texts
from homoglyph.scoring.transcripts import Transcript, keyed, numbered

_ADVICE = "Name the columns that pair them with --key, or pair by position with --by-line."


@dataclass(frozen=True)
class Paired:
    """`readings` hold only names that `truth` has; `extra` has each one's other names."""

    truth: Transcript
    readings: list[Transcript]
    extra: list[tuple[str, ...]]

    def missing(self, reading: int) -> tuple[str, ...]:
        return tuple(name for name in self.truth.texts if name not in self.readings[reading].texts)

    def unread(self, reading: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.truth.unread + self.readings[reading].unread))

    def texts(self) -> list[list[str]]:
        """The truth, then each reading, item for item, without blank lines or white space round lines."""
        sources = (self.truth, *self.readings)
        return [[_tidy(source.texts.get(name, "")) for name in self.truth.texts] for source in sources]


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, split_lines(text)))) if "\n" in text or "\r" in text else text


def pair_up(truth: Transcript, readings: Sequence[Transcript], *, by_line: bool = False) -> Paired:
    """Give each reading's texts the truth's names. `by_line` takes each line of a lone file as a row, and pairs rows
    by position even if their counts differ.
    """
    if by_line or any(reading.kind == "rows" for reading in readings):
        truth = _by_line(truth)
    for source in (truth, *readings):
        if not source.texts and source.unread:
            raise HomoglyphError(f"{source.label} holds no text to score, and {source.unread[0]} cannot be read.")
    if not truth.texts:
        raise HomoglyphError(f"{truth.label} holds no transcription to score against.")
    errors = []
    for view in _views(truth):
        try:
            named = [_named_as(view, reading, by_line) for reading in readings]
        except HomoglyphError as error:
            errors.append(error)
            continue
        if view.kind == "rows":
            view, *named = _without_empty_rows([view, *named])
        kept = [replace(each, texts={n: text for n, text in each.texts.items() if n in view.texts}) for each in named]
        return Paired(view, kept, [tuple(name for name in each.texts if name not in view.texts) for each in named])
    raise errors[0]


def _without_empty_rows(sources: list[Transcript]) -> list[Transcript]:
    """A row that is empty in all of them only spaced the others out. One is kept if there is nothing else."""
    kept = {name for each in sources for name, text in each.texts.items() if text.strip()}
    kept |= {next(iter(sources[0].texts))} if kept.isdisjoint(sources[0].texts) else set()
    return [replace(each, texts={name: text for name, text in each.texts.items() if name in kept}) for each in sources]


def _views(source: Transcript) -> Iterator[Transcript]:
    """The source under each column that could name its rows."""
    yield source
    for key in source.rows.keys[1:] if source.rows else ():
        yield keyed(source, key)


def _by_line(source: Transcript) -> Transcript:
    if source.kind not in ("plain", "page"):
        return source
    text = "".join(source.texts.values()).rstrip("\f")
    return numbered(source.label, split_lines(text.removesuffix("\n").removesuffix("\r")))


def _named_as(truth: Transcript, reading: Transcript, by_line: bool) -> Transcript:
    if in_step := _in_step(truth, reading):
        return in_step
    if "rows" in (truth.kind, reading.kind):
        return _by_position(truth, _by_line(reading), by_line)
    for view in sorted(_views(reading), key=lambda view: plain_name(view.key) != plain_name(truth.key)):
        if names := _same_keys(truth, view):
            return _renamed(view, names)
    if not reading.texts:
        return reading
    if reading.kind in ("plain", "page") and len(truth.texts) == 1:
        return _renamed(reading, dict(zip(reading.texts, truth.texts, strict=True)))
    if truth.kind == "plain":  # one transcription of a whole book
        return replace(reading, texts=dict.fromkeys(truth.texts, "\n".join(reading.texts.values())), pages={})
    if reading.kind != "plain":
        raise HomoglyphError(
            f"{truth.label} and {reading.label} have no name in common: one has {_such_as(truth)}, and the other "
            f"{_such_as(reading)}. " + (_ADVICE if truth.rows or reading.rows else "Name each file as its truth is.")
        )
    pages = "".join(reading.texts.values()).split("\f")
    if len(pages) > 1 and len(pages) - (not pages[-1].strip()) <= len(truth.texts) <= len(pages):  # as `apply` writes
        return Transcript(reading.label, "named", dict(zip(truth.texts, pages, strict=False)))
    return _by_position(truth, _by_line(reading), by_line)


def _such_as(source: Transcript) -> str:
    return f"{source.key or 'names'} such as {next(iter(source.texts))!r}"


def _renamed(source: Transcript, names: dict[str, str]) -> Transcript:
    texts = {names.get(old, old): text for old, text in source.texts.items()}
    return replace(source, texts=texts, pages={names.get(old, old): page for old, page in source.pages.items()})


def _same_keys(truth: Transcript, reading: Transcript) -> dict[str, str]:
    """For the reading's names, the truth's."""
    headings = {plain_name(source.key) for source in (truth, reading)}
    if headings == {"page", "id"} and any(len(_cells(each)) > len(each.texts) for each in (truth, reading)):
        return {}  # one counts pages and the other their lines
    names = same_names(reading.texts, truth.texts)
    firsts = [_counts_from(list(source.texts)) for source in (truth, reading)]
    if len(names) < len(truth.texts) == len(reading.texts) and set(firsts) == {0, 1}:
        raise HomoglyphError(
            f"{truth.label} counts its texts from {firsts[0]}, and {reading.label} from {firsts[1]}, so each would "
            "be scored against its neighbour. Number them alike, or pair by position with --by-line."
        )
    return names


def _counts_from(names: Sequence[str]) -> int | None:
    """The least of the names, if they are consecutive numbers."""
    numbers = sorted(int(name) for name in names if name.isdecimal() and len(name) < 20)
    return numbers[0] if numbers and numbers == list(range(numbers[0], numbers[0] + len(names))) else None


def _in_step(truth: Transcript, reading: Transcript) -> Transcript | None:
    """Two columns of one table; or two tables whose rows are told apart by several columns, such as page and line."""
    ours, theirs = truth.rows, reading.rows
    if not (ours and theirs):
        return None
    is_one_sheet = all(theirs.columns.get(name, theirs.texts) == cells for name, cells in ours.columns.items())
    if ours.path == theirs.path and ours.filled == theirs.filled and is_one_sheet:
        return _as_rows_of(truth, reading.label, dict(enumerate(theirs.texts)))
    keys = {"line", *map(plain_name, ours.keys)}
    left, right = ({plain_name(name): cells for name, cells in rows.columns.items()} for rows in (ours, theirs))
    if len(shared := list(keys & left.keys() & right.keys())) < 2:
        return None
    here, named = (list(zip(*(side[name] for name in shared), strict=True)) for side in (left, right))
    there = dict(zip(named, theirs.texts, strict=True))
    if len(there) == len(theirs.texts) == len(here) and there.keys() == set(here):
        return _as_rows_of(truth, reading.label, dict(enumerate(there[key] for key in here)))
    return None


def _as_rows_of(truth: Transcript, label: str, texts: dict[int, str]) -> Transcript:
    """A reading that has these texts for the truth's rows."""
    if truth.rows and truth.key:
        groups = truth.rows.groups(truth.key)
        whole = grouped_texts(groups, [texts.get(row, "") for row in range(len(truth.rows.texts))])
        return Transcript(label, "named", {name: text for name, text in whole.items() if groups[name][0][0] in texts})
    return Transcript(label, "named", {name: texts[row] for row, name in enumerate(truth.texts) if row in texts})


def _cells(source: Transcript) -> list[str]:
    return source.rows.texts if source.rows else list(source.texts.values())


def _by_position(truth: Transcript, reading: Transcript, by_line: bool) -> Transcript:
    pairs, texts = _paired_rows(truth, reading, by_line), _cells(reading)
    if not by_line:
        _refuse_other_order(truth, reading, pairs)
    paired = _as_rows_of(truth, reading.label, {ours: texts[theirs] for ours, theirs in pairs})
    used = {theirs for _, theirs in pairs}
    extra = {f"row {row + 1}": text for row, text in enumerate(texts) if row not in used and text.strip()}
    blank = {name: "" for name, text in truth.texts.items() if not text.strip()}
    return replace(paired, texts=blank | paired.texts | extra, unread=reading.unread)


def _filled(source: Transcript) -> list[bool]:
    return source.rows.filled if source.rows else [source.kind == "named" or bool(t.strip()) for t in _cells(source)]


def _paired_rows(truth: Transcript, reading: Transcript, by_line: bool) -> list[tuple[int, int]]:
    """Row for row. An empty row is a blank text, unless the counts show that a side's empty rows only space it out."""
    filled = [_filled(source) for source in (truth, reading)]
    every = [list(range(len(side))) for side in filled]
    inked = [[row for row, is_filled in enumerate(side) if is_filled] for side in filled]
    found = []
    for ours, theirs in product((every[0], inked[0]), (every[1], inked[1])):
        count = min(len(ours), len(theirs))
        if not any(side[row] for side, rows in zip(filled, (ours, theirs), strict=True) for row in rows[count:]):
            found.append(list(zip(ours, theirs, strict=False)))
    row_for_row = list(zip(*every, strict=False))
    if by_line:
        return found[0] if found else row_for_row
    if not found:
        raise HomoglyphError(
            f"{truth.label} has {len(inked[0]):,} texts and {reading.label} {len(inked[1]):,}, and no names say which "
            "belong together. Leave an empty row for each missing reading, or give both a column to pair by (--key). "
            "With --by-line, they are paired from the top."
        )
    if len(inked[0]) == len(inked[1]) and not set(zip(*inked, strict=True)) <= set(found[0]):
        raise HomoglyphError(
            f"{truth.label} and {reading.label} have empty rows in different places. If those are blank texts, give "
            "--by-line; if they only space the rows out, delete them."
        )
    return found[0]


def _refuse_other_order(truth: Transcript, reading: Transcript, pairs: list[tuple[int, int]]) -> None:
    """Stop if some column shows that the two list their rows in different orders."""
    filled = _filled(truth), _filled(reading)
    pairs = [(ours, theirs) for ours, theirs in pairs if filled[0][ours] and filled[1][theirs]]
    ours, theirs = (_columns(source, [pair[side] for pair in pairs]) for side, source in enumerate((truth, reading)))
    for (a, here), (b, there) in product(ours.items(), theirs.items()):
        if _is_reordered(here, there):
            raise HomoglyphError(
                f"{truth.label} and {reading.label} list {a or b} in different orders. If that names their rows, give "
                f"--key {f'{a}={b}' if a and b and a != b else a or b}. To pair by position anyway, give --by-line."
            )
    names = [Path(f"{name.replace('/', '_')}.txt") for name in reading.texts]
    if reading.key and names != sorted(names, key=natural_order):
        raise HomoglyphError(
            f"{reading.label} names its rows by {reading.key}, out of order, and {truth.label} does not. {_ADVICE}"
        )


def _columns(source: Transcript, rows: list[int]) -> dict[str, list[str]]:
    """The names of a folder's files are a column without a heading."""
    columns = source.rows.columns if source.rows else {"": list(source.texts)} if source.kind == "named" else {}
    return {name: [cells[row] for row in rows] for name, cells in columns.items()}


def _is_reordered(here: list[str], there: list[str]) -> bool:
    if Counter(here) == Counter(there):
        return here != there
    if min(len(set(here)), len(set(there))) < len(here):
        return False
    same, place = same_names(here, there), {name: row for row, name in enumerate(there)}
    if len(same) < len(here) and None not in map(_counts_from, (here, there)):
        return False  # two counters, such as a data frame's index from 0
    return 2 * len(same) > len(here) and any(place[same[name]] != row for row, name in enumerate(here) if name in same)
