"""The files under a folder, and matching the names of pages from two places."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import takewhile
from pathlib import Path

from homoglyph.files import legible, natural_order
from homoglyph.formats.suffixes import IMAGE_SUFFIXES

# What systems, editors and repositories leave among pages.
_LITTER = re.compile(r"[.~].*|.*~|__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|(README|LICEN[CS]E)(\.txt|\.md)?", re.I)
# Beside report.html, one of these marks the output of `flag` or `score`, which people put inside their input.
_OUR_OUTPUTS = ("book.zip", "scores.json")
_NAMED_SUFFIXES = IMAGE_SUFFIXES | {".txt", ".md", ".xml", ".hocr", ".json"}


def files_under(folder: Path) -> list[Path]:
    """Its files in the order of their numbers, and then those of each subfolder."""
    return _walk(folder, ())


def _walk(folder: Path, above: tuple[Path, ...]) -> list[Path]:
    above = (*above, folder.resolve())
    listed = [path for path in folder.iterdir() if not _LITTER.fullmatch(path.name)]
    listed.sort(key=lambda path: (natural_order(path), path))
    inner = [path for path in listed if path.is_dir() and path.resolve() not in above and not _is_our_output(path)]
    # A broken link stays in, to be named when it is opened.
    files = [path for path in listed if path.is_file() or not path.exists()]
    return files + [file for path in inner for file in _walk(path, above)]


def _is_our_output(folder: Path) -> bool:
    return (folder / "report.html").exists() and any((folder / name).exists() for name in _OUR_OUTPUTS)


def subfolder_of(file: Path, folder: Path) -> str:
    """What goes before the names of the file's pages: "vol1/", or "" for a file directly in `folder`."""
    return "".join(f"{legible(part)}/" for part in file.relative_to(folder).parts[:-1])


def same_names(wanted: Collection[str], offered: Collection[str]) -> dict[str, str]:
    """For each of `wanted`, the one of `offered` that is the same name, where there is just one.

    Case, width, leading zeros and a file's suffix are forgiven, and so are folders that tell no two names apart.
    """
    found = {name: name for name in set(wanted).intersection(offered)}
    if len(found) == min(len(wanted), len(offered)):
        return found
    sides = [{name: _plain_parts(name) for name in side} for side in (wanted, offered)]
    views: list[Callable[[dict[str, list[str]]], Iterable[list[str]]]] = [dict.values, _without_common_folder]
    if any(all(len(parts) == 1 for parts in side.values()) for side in sides):
        views.append(lambda side: (parts[-1:] for parts in side.values()))
    for view in views:
        ours, theirs = (_lone(side, view(side)) for side in sides)
        taken = set(found.values())
        found = {ours[key]: theirs[key] for key in ours.keys() & theirs.keys() if theirs[key] not in taken} | found
    return found


def _plain_parts(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name).strip().casefold().replace("\\", "/")
    stem, dot, suffix = plain.rpartition(".")
    # A spreadsheet drops a number's leading zeros, and a data frame adds ".0".
    plain = stem if dot + suffix in _NAMED_SUFFIXES or (stem.isdigit() and suffix == "0") else plain
    return re.sub(r"(?<![\d.])0+(?=\d)", "", plain).split("/")


def _without_common_folder(names: dict[str, list[str]]) -> list[list[str]]:
    levels = zip(*(parts[:-1] for parts in names.values()), strict=False)
    depth = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [parts[depth:] for parts in names.values()]


def _lone(names: Iterable[str], keys: Iterable[list[str]]) -> dict[str, str]:
    """The names by their keys, where no two share one. `apply` writes the page vol1/p1 as vol1_p1."""
    joined = list(map("_".join, keys))
    uses = Counter(joined)
    return {key: name for key, name in zip(joined, names, strict=True) if uses[key] == 1}
