"""Writing a flagged book's corrected reading, with a reviewer's decisions."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from homoglyph.books.archive import ARCHIVE, Saved, opened
from homoglyph.books.editing import DECISIONS_VERSION, Change, corrected_pages, revision_of, safe_changes
from homoglyph.digests import file_digest
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import PathLike, refuse_overwriting, settled
from homoglyph.formats.rewriting_markup import rewrite_markup
from homoglyph.formats.rewriting_tables import rewrite_table
from homoglyph.formats.tables import WRITTEN_SUFFIXES, write_table
from homoglyph.formats.text import parse_json, read_text
from homoglyph.formats.writers import SUFFIXES, write_pages
from homoglyph.outputs import Outputs, Signature
from homoglyph.pages import Box

Format = Literal["text", "table", "hocr", "alto", "page"]
_BY_SUFFIX: dict[str, Format] = {
    ".txt": "text",
    **dict.fromkeys(WRITTEN_SUFFIXES, "table"),
    **dict.fromkeys((".hocr", ".html", ".xhtml"), "hocr"),
    **dict.fromkeys((".alto", ".alto.xml"), "alto"),
    **dict.fromkeys((".page", ".page.xml"), "page"),
}
_LOGGED = ("page", "line", "row", "offset", *Box._fields, "text", "corrected", "kind", "suspicion", "by")


def apply(
    folder: PathLike,
    output: PathLike,
    *,
    decisions: PathLike | None = None,
    format: Format | None = None,
    reviewed_only: bool = False,
) -> list[Change]:
    """Write the corrected reading of the book flagged into `folder`, and a log of the changes at `log_path(output)`.

    The safe corrections are made, unless `reviewed_only`; `decisions` from the review page overrule and add to them.
    An `output` with no suffix is a folder, with a file for each file of the reading or else for each page.
    """
    folder, output = Path(folder), Path(output)
    with opened(folder) as saved:
        changes = {} if reviewed_only else {change.finding.id: change for change in safe_changes(saved.findings)}
        changes |= _decided(Path(decisions), saved) if decisions else {}
        made = sorted((c for c in changes.values() if c.new != c.finding.text), key=lambda c: c.finding.place)
        writers = _writers(saved, made, output, format or _format_of(output, saved))
        writers[log_path(output)] = partial(write_table, _log(made))
        inputs = [*saved.originals, folder / ARCHIVE, folder / "glyphs.csv", *([Path(decisions)] if decisions else [])]
        refuse_overwriting(output, inputs)
        signature = Signature(log_path(output), b"suspicion")
        is_table = output.suffix.lower() in WRITTEN_SUFFIXES and not _may_be_the_reading(settled(output), saved)
        outputs = Outputs("apply", writers, inputs, signature, table=output if is_table else None)
        with outputs.writing(*writers) as drafts:
            for draft, write in zip(drafts, writers.values(), strict=True):
                write(draft)
    return made


def log_path(output: Path) -> Path:
    return output.resolve().with_name(f"{output.resolve().name}.changes.csv")


def _may_be_the_reading(path: Path, saved: Saved) -> bool:
    """By its name or its bytes, since the stored paths say nothing once the book has moved away from its reading."""
    return path.is_file() and (
        any(path.name.casefold() == original.name.casefold() for original in saved.originals)
        or file_digest(path) in (file_digest(file.path) for file in saved.files)
    )


def _decided(path: Path, saved: Saved) -> dict[str, Change]:
    stored = parse_json(read_text(path), path)
    if not isinstance(stored, dict) or not isinstance(stored.get("decisions"), list):
        raise HomoglyphError(f"{path} is not a file of decisions. Export one from report.html.")
    require_version(path, stored.get("version"), DECISIONS_VERSION)
    if stored.get("reading") != saved.digest:
        raise HomoglyphError(
            f"The decisions in {path} were made on another reading, so they would change the wrong characters."
        )
    findings = {finding.id: finding for finding in saved.findings}
    changes = {}
    for number, decision in enumerate(stored["decisions"], 1):
        if not isinstance(decision, dict) or not all(isinstance(decision.get(key), str) for key in ("id", "text")):
            raise HomoglyphError(f"{path}: decision {number} needs an id and a text.")
        if any(char < " " or "\ud800" <= char <= "\udfff" or char in "\ufffe\uffff" for char in decision["text"]):
            raise HomoglyphError(f"{path}: the text of decision {number} holds a control code or half a character.")
        if decision["id"] not in findings:
            raise HomoglyphError(
                f"{path}: decision {number} is about {decision['id']}, which this run did not list. "
                "Import the file into this run's report.html, and export it again."
            )
        changes[decision["id"]] = Change(findings[decision["id"]], decision["text"], "reviewer")
    return changes


def _is_folder(output: Path) -> bool:
    return output.is_dir() or not output.suffix


def _format_of(output: Path, saved: Saved) -> Format:
    suffix, own = output.suffix.lower(), saved.files[0].format
    if _is_folder(output):
        return (
            own
            if own in ("table", "hocr", "alto", "page") and saved.files[0].path.name != "reading.parquet"
            else "text"
        )
    if named := _BY_SUFFIX.get("".join(output.suffixes[-2:]).lower()) or _BY_SUFFIX.get(suffix):
        return named
    if suffix == ".xml" and own in ("alto", "page", "hocr"):
        return own
    raise HomoglyphError(
        f"The name {output.name} does not say which format to write. "
        f"Add --format, or end it in one of {', '.join(_BY_SUFFIX)}."
    )


def _writers(
    saved: Saved, changes: Sequence[Change], output: Path, format: Format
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
    pages = corrected_pages([page for file in saved.files for page in file.pages], changes, saved.layout)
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


def _log(changes: Sequence[Change]) -> pa.Table:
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
