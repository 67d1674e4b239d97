"""A reviewer's decisions: the text that each finding should have, by its id."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from homoglyph.books.result.findings import Correction, Finding
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import PathLike
from homoglyph.formats.text import parse_json, read_text

DECISIONS_VERSION = 1
Decisions = PathLike | Mapping[str, str]


def decided(decisions: Decisions, findings: Iterable[Finding], reading: str) -> dict[str, Correction]:
    """The reviewer's corrections, by the ids of their findings. `reading` is the hash that a file must have."""
    if isinstance(decisions, Mapping):
        source, listed = "decisions", [{"id": id, "text": text} for id, text in decisions.items()]
    else:
        source, listed = str(decisions), _read(Path(decisions), reading)
    by_id, corrections = {finding.id: finding for finding in findings}, {}
    for number, decision in enumerate(listed, 1):
        if not isinstance(decision, dict) or not all(isinstance(decision.get(key), str) for key in ("id", "text")):
            raise HomoglyphError(f"{source}: decision {number} needs an id and a text.")
        if any(char < " " or "\ud800" <= char <= "\udfff" or char in "\ufffe\uffff" for char in decision["text"]):
            raise HomoglyphError(f"{source}: the text of decision {number} holds a control code or half a character.")
        if decision["id"] not in by_id:
            raise HomoglyphError(
                f"{source}: decision {number} is about {decision['id']}, which this run did not list. "
                "Import the file into this run's report.html, and export it again."
            )
        corrections[decision["id"]] = Correction(by_id[decision["id"]], decision["text"], "reviewer")
    return corrections


def _read(path: Path, reading: str) -> list[dict[str, str]]:
    stored = parse_json(read_text(path), path)
    if not isinstance(stored, dict) or not isinstance(stored.get("decisions"), list):
        raise HomoglyphError(f"{path} is not a file of decisions. Export one from report.html.")
    require_version(path, stored.get("version"), DECISIONS_VERSION)
    if stored.get("reading") != reading:
        raise HomoglyphError(
            f"The decisions in {path} were made on another reading, so they would change the wrong characters."
        )
    return stored["decisions"]
