"""The review page: one file, with its pictures inside."""

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from homoglyph.books.result.comparison import agrees
from homoglyph.books.result.summary import Summary
from homoglyph.books.result.tables import Result
from homoglyph.books.review.decisions import DECISIONS_VERSION
from homoglyph.glyphs.fonts import Face, draw_glyph, find_faces, load_font, packaged_faces
from homoglyph.html import data_uri, render_page
from homoglyph.text import blocks
from homoglyph.text.scripts import code_points, tiers

_TEMPLATE = Path(__file__).parent / "templates" / "review.html"
_PICTURES = "<!-- pictures -->"
_LOOK_ALIKES = 5
_CONTEXT = 5  # characters on each side
_DRAWN_SIZE = 48  # pixels
_NO_SUCH_CHARACTER = "\U0010fffd"


def write_review_page(result: Result, summary: Summary, path: Path) -> None:
    table, verdicts, records = result.book.table, result.verdicts, result.book.records
    near = result.graph.indices[result.listed, :_LOOK_ALIKES]
    shown = np.union1d(result.listed, near[near >= 0])
    glyphs = np.column_stack([table.page[shown], table.scan_box[shown]]).tolist()
    findings = []
    for finding, look_alikes in zip(result.findings, near, strict=True):
        i = finding.place
        findings.append(
            {
                "id": finding.id,
                "glyph": int(np.searchsorted(shown, i)),
                "line": finding.line,
                "suggestion": finding.suggestion,
                "candidates": verdicts.candidates[i],
                "kind": finding.kind,
                "suspicion": finding.suspicion,
                "automatic": finding.corrected != finding.text,
                "before": "".join(table.text[max(i - _CONTEXT, 0) : i]),
                "after": "".join(table.text[i + 1 : i + 1 + _CONTEXT]),
                "lookAlikes": np.searchsorted(shown, look_alikes[look_alikes >= 0]).tolist(),
                "others": [[texts[i], agrees(texts[i], finding.suggestion)] for _, texts in result.others],
            }
        )
    texts = [
        *table.text[shown],
        *(each[key] for each in findings for key in ("suggestion", "candidates", "before", "after")),
    ]
    texts += [text or "" for _, read in result.others for text in read[result.listed]]
    texts += [row["printed"] + "".join(map("".join, row["written"])) for row in summary["conventions"]]
    data: dict[str, Any] = {
        "version": DECISIONS_VERSION,
        "reading": summary["reading"],
        "readers": [reader["name"] for reader in summary["readers"]],
        "pages": [{"name": record.name, "vertical": record.vertical, "size": record.scan_size} for record in records],
        "glyphs": [[*place, text] for place, text in zip(glyphs, table.text[shown], strict=True)],
        "findings": findings,
        "systematic": [[each["text"], each["suggestion"]] for each in summary["confusions"] if each["systematic"]],
        "conventions": summary["conventions"],
        "drawn": _drawn(texts),
    }
    head, _, tail = render_page(_TEMPLATE, summary=summary, data=data).partition(_PICTURES)
    with path.open("wb") as file:  # picture by picture: as one string, a long book's would take gigabytes
        file.write(head.encode())
        for page in np.unique(table.page[shown]).tolist():
            file.write(
                b'<script type="text/plain" id="picture%d">%b</script>\n'
                % (page, base64.b64encode(records[page].picture))
            )
        file.write(tail.encode())


def _drawn(texts: Iterable[str]) -> dict[str, str | None]:
    """A picture of each uncommon character, as the reviewer's browser may lack it; None if no font here has it."""
    chars = "".join(sorted(char for char in set().union(*texts) if ord(char) >= blocks.RADICALS_SUPPLEMENT.first))
    wanted = [char for char, tier in zip(chars, tiers(code_points(chars)), strict=True) if tier > 1]
    packaged = packaged_faces()[:1]
    drawn = {char: _picture(char, packaged) for char in wanted}
    if missing := [char for char in wanted if not drawn[char]]:
        by_file = {face.path: face for face in find_faces()}
        faces = sorted(by_file.values(), key=lambda face: -face.path.stat().st_size)[:24]
        drawn |= {char: _picture(char, faces) for char in missing}
    return drawn


def _picture(char: str, faces: Iterable[Face]) -> str | None:
    for face in faces:
        # Asking FreeType first spares reading the whole character map of every font that lacks it.
        font = load_font(face, _DRAWN_SIZE)
        if font.getbbox(char) != font.getbbox(_NO_SUCH_CHARACTER) and (glyph := draw_glyph(face, char, _DRAWN_SIZE)):
            return data_uri(glyph)
    return None
