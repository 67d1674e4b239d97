"""The folder that `flag` writes."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from homoglyph.books.archive import ARCHIVE, write_archive
from homoglyph.books.index import INDEX, write_index
from homoglyph.files import legible, refuse_overwriting, written_whole
from homoglyph.formats.tables import write_table
from homoglyph.formats.writers import as_table, as_text

if TYPE_CHECKING:
    from homoglyph.books.findings import Flagged

GRAPH = "graph.parquet"
OUTPUTS = ("glyphs.csv", "corrected.csv", "corrected.txt", "summary.json", "report.html", ARCHIVE, INDEX)


def check_output(folder: Path, inputs: list[Path]) -> None:
    """Refuse, before the work, a folder in which an output would replace an input or be taken for one."""
    for output in (folder, *(folder / name for name in (*OUTPUTS, GRAPH))):
        refuse_overwriting(output, inputs)


def save(flagged: "Flagged", folder: Path, *, graph: bool) -> None:
    from homoglyph.books.review import write_review_page

    check_output(folder, list(flagged.inputs))
    with ExitStack() as drafts:  # none replaces an earlier output until all are written
        glyphs, table, text, summary, report, archive, index = (
            drafts.enter_context(written_whole(folder / name)) for name in OUTPUTS
        )
        write_table(flagged.glyphs, glyphs)
        write_table(as_table(flagged.corrected), table)
        text.write_bytes(as_text(flagged.corrected).encode())
        summary.write_bytes(legible(json.dumps(flagged.summary, ensure_ascii=False, indent=1)).encode())
        write_review_page(flagged, report)
        write_archive(flagged, archive)
        write_index(flagged, index)
        if graph:
            write_table(flagged.neighbours(), drafts.enter_context(written_whole(folder / GRAPH)))
    if not graph:
        (folder / GRAPH).unlink(missing_ok=True)  # it would number the rows of an earlier glyphs.csv
