"""Writing outputs whole, and never over an input."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from homoglyph.errors import HomoglyphError

PathLike = str | os.PathLike[str]
_UNDECODED = re.compile("[\udc80-\udcff]+")


def legible(text: str) -> str:
    """`text`, with the bytes of a file's name that the locale could not decode shown as UTF-8, or else as %8e%91.

    Python keeps such bytes as half characters, which no output can hold. Unpacking a zip from Windows makes them.
    """

    def shown(run: re.Match[str]) -> str:
        return run[0].encode(errors="surrogateescape").decode(errors="backslashreplace").replace("\\x", "%")

    return _UNDECODED.sub(shown, text)


def settled(path: Path) -> Path:
    """`path` with its folder resolved, even through folders that do not exist yet, as in new/../a.csv."""
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def relative_to(folder: Path, path: Path) -> str:
    """How to store `path` in `folder`, so that `folder / stored` still finds it when both have moved."""
    try:
        return Path(os.path.relpath(settled(path), folder.resolve())).as_posix()
    except ValueError:  # another drive, on Windows
        return str(settled(path))


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, with the same suffix, that takes its place and mode only if the block succeeds."""
    target = settled(path)
    if target.exists() and not target.is_file():
        raise HomoglyphError(f"{path} is a folder or a device, so no file can take its place. Choose another output.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{uuid4().hex[:12]}{path.suffix}")
    try:
        if earlier := target.exists() and target.stat():
            draft.touch(0o600)  # what was private is not readable meanwhile
        yield draft
        if earlier:
            _take_permissions(draft, earlier)
        draft.replace(target)
    except OSError as error:
        # A full disk names no file, and the draft's name means nothing to the user.
        if error.errno and str(error.filename or draft) == str(draft):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise
    finally:
        with suppress(OSError):  # a read-only disk refuses even to delete what is not there
            draft.unlink()


def _take_permissions(draft: Path, earlier: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # only a member may give a file to a group
            os.chown(draft, -1, earlier.st_gid)
    with suppress(OSError):  # FAT and some network disks have no modes
        draft.chmod(stat.S_IMODE(earlier.st_mode))


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, whole or not at all."""
    with written_whole(path) as draft:
        draft.write_bytes(legible(text).encode())


def refuse_overwriting(outputs: Path | Iterable[Path], inputs: Iterable[Path]) -> None:
    """Stop if an output is one of `inputs`, or a file in one that is a folder, under any name."""
    listed = [outputs] if isinstance(outputs, Path) else outputs
    existing = {_identity(settled(path)): path for path in listed if settled(path).exists()}
    for source in inputs if existing else ():
        for path in (source, *(filter(Path.is_file, source.iterdir()) if source.is_dir() else ())):
            if path.exists() and (output := existing.get(_identity(path))):
                raise HomoglyphError(f"{output} is also an input. Choose another output.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def natural_order(file: Path) -> list[int | str]:
    """A sort key that puts page 2 before page 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", file.stem))]
