"""The names of the files, and what to say of one that is missing or damaged."""

from pathlib import Path

from homoglyph.errors import HomoglyphError

GLYPHS, SUMMARY, ARCHIVE, INDEX, GRAPH = "glyphs.csv", "summary.json", "book.zip", "vectors.parquet", "graph.parquet"
OUTPUTS = (GLYPHS, "corrected.csv", "corrected.txt", SUMMARY, "report.html", ARCHIVE, INDEX)


def stored_file(folder: Path, name: str) -> Path:
    if not (folder / name).is_file():
        command = "homoglyph flag --graph -o" if name == GRAPH else "homoglyph flag -o"
        raise HomoglyphError(f"{folder} has no {name}. Give the folder that `{command}` wrote.")
    return folder / name


def damaged(path: Path, cause: object = None) -> HomoglyphError:
    return HomoglyphError(f"{path} is damaged{f' ({cause})' if cause else ''}. Run `homoglyph flag` again.")
