"""Writing a flagged book's corrected reading, with a reviewer's decisions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from homoglyph.books.flagged import Flagged
from homoglyph.books.result.findings import Correction, corrected_pages, revision_of, safe_corrections
from homoglyph.books.review.decisions import Decisions, decided
from homoglyph.books.store.archive import UNFILED, Archive, archive_of, open_archive
from homoglyph.books.store.names import ARCHIVE, GLYPHS
from homoglyph.digests import file_digest
from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, refuse_overwriting, settled
from homoglyph.formats.ocr.rewriting_markup import rewrite_markup
from homoglyph.formats.ocr.rewriting_tables import rewrite_table
from homoglyph.formats.ocr.writers import SUFFIXES, write_pages
from homoglyph.formats.tables.files import WRITTEN_SUFFIXES, write_table
from homoglyph.outputs import Outputs, Signature
from homoglyph.pages import Box, Page

Format = Literal["text", "table", "hocr", "alto", "page"]
_BY_SUFFIX: dict[str, Format] = {
    ".txt": "text",
    **dict.fromkeys(WRITTEN_SUFFIXES, "table"),
    **dict.fromkeys((".hocr", ".html", ".xhtml"), "hocr"),
    **dict.fromkeys((".alto", ".alto.xml"), "alto"),
    **dict.fromkeys((".page", ".page.xml"), "page"),
}
_LOGGED = ("page", "line", "row", "offset", *Box._fields, "text", "corrected", "kind", "suspicion", "by")


@dataclass(frozen=True)
class Applied:
    """The corrected `pages` in reading order, the `changes` that were made, and the file that lists them, if any."""

    pages: list[Page]
    changes: list[Correction]
    log: Path | None = None

    def __repr__(self) -> str:
        return f"<Applied: {len(self.pages):,} pages, {len(self.changes):,} changes>"


def apply(
    flagged: Flagged | PathLike,
    output: PathLike | None = None,
    *,
    decisions: Decisions | None = None,
    format: Format | None = None,
    reviewed_only: bool = False,
) -> Applied:
    """The corrected reading of a book that was flagged, or of the folder where that was saved.

    The safe corrections are made, unless `reviewed_only`. `decisions` overrule and add to them: the file from the
    review page, or a mapping from the `id` of each finding to its text.

    With an `output` the reading is written there, and a log of the changes beside it. One with no suffix is a folder,
    with a file for each file of the reading or else for each page.
    """
    source = flagged.source if isinstance(flagged, Flagged) else Path(flagged)
    with open_archive(source) if isinstance(source, Path) else archive_of(source) as saved:
        if isinstance(flagged, Flagged) and flagged.findings != saved.findings:
            raise HomoglyphError(f"{source} has been flagged again since it was loaded. Load it again.")
        changes = {} if reviewed_only else {each.finding.id: each for each in safe_corrections(saved.findings)}
        changes |= decided(decisions, saved.findings, saved.digest) if decisions else {}
        made = sorted((c for c in changes.values() if c.new != c.finding.text), key=lambda c: c.finding.place)
        pages = corrected_pages(saved.pages, made, saved.layout)
        if output is None:
            return Applied(pages, made)
        output = Path(output)
        log = output.resolve().with_name(f"{output.resolve().name}.changes.csv")
        writers = _writers(saved, pages, made, output, format or _format_of(output, saved))
        writers[log] = partial(write_table, _log(made))
        inputs = saved.originals + ([source / ARCHIVE, source / GLYPHS] if isinstance(source, Path) else [])
        inputs += [Path(decisions)] if decisions and not isinstance(decisions, Mapping) else []
        refuse_overwriting(output, inputs)
        is_table = output.suffix.lower() in WRITTEN_SUFFIXES and not _may_be_the_reading(settled(output), saved)
        outputs = Outputs("apply", writers, inputs, Signature(log, b"suspicion"), table=output if is_table else None)
        with outputs.writing(*writers) as drafts:
            for draft, write in zip(drafts, writers.values(), strict=True):
                write(draft)
    return Applied(pages, made, log)


def _may_be_the_reading(path: Path, saved: Archive) -> bool:
    """By its name or its bytes, since the stored paths say nothing once the book has moved away from its reading."""
    return path.is_file() and (
        any(path.name.casefold() == original.name.casefold() for original in saved.originals)
        or file_digest(path) in (file_digest(file.path) for file in saved.files)
    )


def _is_folder(output: Path) -> bool:
    return output.is_dir() or not output.suffix


def _format_of(output: Path, saved: Archive) -> Format:
    suffix, own = output.suffix.lower(), saved.files[0].format
    if _is_folder(output):
        return own if own in ("table", "hocr", "alto", "page") and saved.files[0].path.name != UNFILED else "text"
    if named := _BY_SUFFIX.get("".join(output.suffixes[-2:]).lower()) or _BY_SUFFIX.get(suffix):
        return named
    if suffix == ".xml" and own in ("alto", "page", "hocr"):
        return own
    raise HomoglyphError(
        f"The name {output.name} does not say which format to write. "
        f"Add --format, or end it in one of {', '.join(_BY_SUFFIX)}."
    )


def _writers(
    saved: Archive, pages: Sequence[Page], changes: Sequence[Correction], output: Path, format: Format
) -> dict[Path, Callable[[Path], Any]]:
    """Each file to write, and the function that writes it."""
    if output.suffix.lower() == ".json":
        raise HomoglyphError(f"{output} may hold decisions, and no reading is written as JSON. Choose another name.")
    in_place = all(file.format == format for file in saved.files)
    if in_place and (_is_folder(output) or len(saved.files) == 1):
        writers: dict[Path, Callable[[Path], Any]] = {}
        revision, first = revision_of(changes), 0
        for file in saved.files:
            rows = sum(len(line.glyphs) for page in file.pages for line in page.lines)
            own = revision.within(first, rows, {page.name for page in file.pages})
            write = (
                partial(rewrite_table, file, own, saved.encoding)
                if format == "table"
                else partial(rewrite_markup, file, own)
            )
            writers[output / file.subfolder / file.path.name if _is_folder(output) else output] = write
            first += rows
        if len(writers) < len(saved.files):
            raise HomoglyphError("Two files of the reading have one name, so they cannot be written to one folder.")
        return writers
    write = partial(write_pages, format=format, images={page.name: page.image for page in saved.layout})
    if _is_folder(output):
        names = [output / (page.name.replace("/", "_").replace("\\", "_") + SUFFIXES[format]) for page in pages]
        return {name: partial(write, [page]) for name, page in zip(names, pages, strict=True)}
    if len(pages) > 1 and (format in ("alto", "page") or (in_place and format == "hocr")):
        raise HomoglyphError(
            f"These {len(pages)} pages need a file each as {format}. "
            f"Give a folder: -o {output.with_suffix('')} --format {format}"
        )
    return {output: partial(write, pages)}


def _log(changes: Sequence[Correction]) -> pa.Table:
    rows = [
        {
            **finding._asdict(),
            **finding.box._asdict(),
            "row": None if finding.row < 0 else finding.row,
            "corrected": new,
            "by": by,
        }
        for finding, new, by in changes
    ]
    return pa.table({name: [row[name] for row in rows] for name in _LOGGED})
