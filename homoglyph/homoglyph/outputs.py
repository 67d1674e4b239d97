"""The rule for every output: a file is replaced only if the same command wrote it and it is unchanged, and no input is.

Each folder has a record, with a line for every file written there. Lines are only added, each before its file takes its
place, so neither a killed run nor two commands in one folder can leave a file of ours unrecorded.
"""

import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from homoglyph.digests import file_digest
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import legible, refuse_overwriting, settled, write_text, written_whole

RECORD = ".homoglyph-outputs.jsonl"
RECORD_VERSION = 1
_HEAD = 4096  # bytes in which a signature is sought
_MOST_NAMED = 5


class Signature(NamedTuple):
    """A file, and bytes near its start, that show a command's output where it has no record, as from release 0.1."""

    path: Path
    marker: bytes

    def is_found(self) -> bool:
        if not settled(self.path).is_file():
            return False
        with settled(self.path).open("rb") as file:
            return self.marker in file.read(_HEAD)


class Outputs:
    """The files that one run of `command` may write. Making this refuses, before any work, what the rule forbids.

    Where the `signature` is found, nothing says whether the files were edited, so they are copied before any is lost.
    `table` is the one of `paths` that is a table named outright, which may be any file but an input.
    """

    def __init__(
        self,
        command: str,
        paths: Iterable[Path],
        inputs: Iterable[Path] = (),
        signature: Signature | None = None,
        *,
        table: Path | None = None,
    ) -> None:
        self._command, self._table, paths = command, table, list(paths)
        refuse_overwriting(paths, inputs)
        paths = [path for path in paths if path != table]
        records = _Records()
        earlier = signature and signature.is_found() and not records.of(signature.path)
        self._unrecorded = [path for path in paths if earlier and settled(path).is_file() and not records.of(path)]
        self._check([path for path in paths if path not in self._unrecorded])

    def _check(self, paths: Iterable[Path]) -> None:
        records = _Records()
        if faults := [f"{path} {fault}" for path in paths if (fault := self._fault(path, records.of(path)))]:
            more = f"; and {len(faults) - _MOST_NAMED:,} more" if len(faults) > _MOST_NAMED else ""
            raise HomoglyphError(
                f"{'; '.join(faults[:_MOST_NAMED])}{more}. "
                f"Move or delete {'it' if len(faults) == 1 else 'them'}, or choose another output."
            )

    def _fault(self, path: Path, written: set[tuple[str, str]]) -> str | None:
        """Why `path` may not be replaced. An empty file, such as a new temporary one, holds nothing to lose."""
        path = settled(path)
        if path.exists() and not path.is_file():
            return "is a folder or a device"
        if not path.exists() or not path.stat().st_size or (self._command, file_digest(path)) in written:
            return None
        if any(command == self._command for command, _ in written):
            return f"has changed since `homoglyph {self._command}` wrote it"
        return f"was not written by `homoglyph {self._command}`"

    @contextmanager
    def writing(self, *paths: Path) -> Iterator[list[Path]]:
        """Yield a draft for each path. None takes its place until all are written."""
        with ExitStack() as stack:
            drafts = [stack.enter_context(written_whole(path)) for path in paths]
            yield drafts
            self.keep_unrecorded()
            self._check(path for path in paths if path != self._table)  # again, as the work may have taken hours
            for path, draft in zip(paths, drafts, strict=True):
                self.record(path, draft)

    def write_texts(self, texts: dict[Path, str]) -> None:
        with self.writing(*texts) as drafts:
            for draft, text in zip(drafts, texts.values(), strict=True):
                write_text(draft, text)

    def discard(self, path: Path) -> None:
        """Delete an earlier output that has no successor. Any other file stays."""
        if not self._fault(path, _Records().of(path)):
            settled(path).unlink(missing_ok=True)

    def record(self, path: Path, content: Path) -> None:
        """Note that the command wrote `path`, with the bytes that are in `content`."""
        line = {"version": RECORD_VERSION, "file": path.name, "command": self._command, "sha256": file_digest(content)}
        record = settled(path).with_name(RECORD)
        if record.is_symlink():  # a folder from someone else must not make us write outside it
            record.unlink()
        with record.open("ab", buffering=0) as file:
            file.write(f"\n{json.dumps(line)}".encode())  # starting the line ends one that a full disk cut short

    def keep_unrecorded(self) -> None:
        """Copy the earlier outputs that had no record, and record them. `writing` does this first."""
        paths, self._unrecorded = [settled(path) for path in self._unrecorded], []
        if not paths:
            return
        kept = next(path for n in count(1) if not (path := paths[0].with_name(f".homoglyph-earlier-{n}")).exists())
        kept.mkdir()
        for path in paths:
            shutil.copy2(path, kept / path.name)
            self.record(path, path)
        logging.getLogger("homoglyph").warning(
            "Nothing says whether the earlier output was edited, so a copy is kept in %s", legible(str(kept))
        )


class _Records:
    """Reads each folder's record once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, set[tuple[str, str]]]] = {}

    def of(self, path: Path) -> set[tuple[str, str]]:
        """The command and the hash of each file that was written under this name."""
        folder = settled(path).parent
        if folder not in self._folders:
            self._folders[folder] = _read_record(folder / RECORD)
        return self._folders[folder].get(path.name, set())


def _read_record(path: Path) -> dict[str, set[tuple[str, str]]]:
    written: dict[str, set[tuple[str, str]]] = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(json.JSONDecodeError, UnicodeError, LookupError, TypeError):  # such a line vouches for nothing
            entry = json.loads(line)
            require_version(path, entry["version"], RECORD_VERSION)
            written.setdefault(entry["file"], set()).add((entry["command"], entry["sha256"]))
    return written
