"""The folder that `flag` writes."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from homoglyph.books.archive import ARCHIVE, write_archive
from homoglyph.books.index import INDEX, write_index
from homoglyph.files import legible, refuse_overwriting, settled
from homoglyph.formats.tables import write_table
from homoglyph.formats.writers import as_table, as_text
from homoglyph.outputs import RECORD, Outputs, Signature

if TYPE_CHECKING:
    from homoglyph.books.findings import Flagged

GRAPH = "graph.parquet"
OUTPUTS = ("glyphs.csv", "corrected.csv", "corrected.txt", "summary.json", "report.html", ARCHIVE, INDEX)


def check_output(folder: Path, inputs: list[Path], *, graph: bool = False) -> Outputs:
    """Refuse, before the work, a folder in which an output would replace what it may not, or be taken for an input."""
    refuse_overwriting([folder, folder / GRAPH], inputs)
    signature = Signature(folder / "summary.json", b'"version": 1,\n "book": ')
    # An earlier graph with no record is claimed too, as it must go.
    names = [*OUTPUTS, GRAPH] if graph or (signature.is_found() and not settled(folder / RECORD).exists()) else OUTPUTS
    return Outputs("flag", [folder / name for name in names], inputs, signature)


def save(flagged: "Flagged", folder: Path, *, graph: bool) -> None:
    from homoglyph.books.review import write_review_page

    outputs = check_output(folder, list(flagged.inputs), graph=graph)
    with outputs.writing(*(folder / name for name in OUTPUTS + (GRAPH,) * graph)) as drafts:
        glyphs, table, text, summary, report, archive, index = drafts[: len(OUTPUTS)]
        write_table(flagged.glyphs, glyphs)
        write_table(as_table(flagged.corrected), table)
        text.write_bytes(as_text(flagged.corrected).encode())
        summary.write_bytes(legible(json.dumps(flagged.summary, ensure_ascii=False, indent=1)).encode())
        write_review_page(flagged, report)
        write_archive(flagged, archive)
        write_index(flagged, index)
        if graph:
            write_table(flagged.neighbours(), drafts[-1])
    if not graph:
        outputs.discard(folder / GRAPH)  # it would number the rows of an earlier glyphs.csv
