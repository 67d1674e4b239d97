"""Readings of pages, in any format, recognised from their content."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, legible
from homoglyph.formats.documents import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from homoglyph.formats.folders import files_under, subfolder_of
from homoglyph.formats.ocr.engine_json import read_engine_json
from homoglyph.formats.ocr.hocr import read_hocr
from homoglyph.formats.ocr.layout_xml import read_alto, read_ndlocr, read_page_xml
from homoglyph.formats.ocr.markup import local_name, parse_markup
from homoglyph.formats.ocr.pieces import READER_VERSION, DraftPage, Fault, Format, ReadingFile
from homoglyph.formats.ocr.reading_tables import COLUMNS, REQUIRED, TESSERACT_HEADER, read_tesseract_tsv, table_pages
from homoglyph.formats.suffixes import BINARY_SUFFIXES, IMAGE_SUFFIXES, TABLE_SUFFIXES, table_suffix
from homoglyph.formats.tables.headers import find_column, names_found
from homoglyph.formats.text import parse_json, read_text, split_lines
from homoglyph.pages import Line, Page

_MARKUP_SUFFIXES = (".xml", ".hocr", ".html", ".htm", ".xhtml", ".alto", ".page")
_SUFFIXES = (*TABLE_SUFFIXES, *_MARKUP_SUFFIXES, *MARKDOWN_SUFFIXES, ".json", ".txt")
_REWRITTEN = ("hocr", "alto", "page", "table")

_MARKUP = re.compile(r"\s*<(?:\?xml|!DOCTYPE|!--|(?:\w+:)?(?:html|alto|PcGts|OCRDATASET)\b|div[^>]*ocr_page)", re.I)
_JSON = re.compile(r'[\s\[]*\{\s*"|\s*(?:[\[(]\s*){3,}(?:np\.|-?[\d.]+\s*,|"[^"]*"\s*,)')
_ENGINE_RECORD = re.compile(r'\s*\{[^\n]*"(?:rec_texts|boxes|txt|transcription)"\s*:')
_LABELLED_LINE = re.compile(r'([^\t\n]+)\t(\[(?:\{"(?:transcription|points)".*)?\])\s*$', re.MULTILINE)


def read_pages(path: PathLike, *, encoding: str | None = None) -> list[Page]:
    """The pages of a file, or of the files in a folder. Lines come in the order that the file gives them."""
    return [page for file in read_files(path, encoding=encoding) for page in file.pages]


def read_files(path: PathLike, *, encoding: str | None = None, version: int = READER_VERSION) -> list[ReadingFile]:
    """As `read_pages`, file by file. In a folder, files without boxes are passed over, and so is a second format of
    one reading. `version` is that of the readers with which a saved book was flagged.
    """
    path = Path(path)
    files = [file for each in reading_files(path) if (file := recognise(each, encoding=encoding, version=version))]
    if not files and table_suffix(path) in TABLE_SUFFIXES:
        from homoglyph.formats.tables.files import read_table

        for name in REQUIRED:
            find_column(read_table(path, encoding=encoding, columns=COLUMNS).column_names, name, path)
    if not files:
        raise HomoglyphError(
            f"{path} holds no reading with boxes: hOCR, ALTO, PAGE, NDLOCR, Tesseract's TSV, an engine's JSON, "
            f"or a table with the columns {', '.join(COLUMNS)}."
        )
    return _one_for_each_page(_named_within(files, path)) if path.is_dir() else files


def _named_within(files: list[ReadingFile], folder: Path) -> list[ReadingFile]:
    """Pages get their subfolders' names. Some tools write one placeholder as every page's image; that gives way."""
    places = [subfolder_of(file.path, folder) for file in files]
    named = {(place + p.name, page_name(f.path)) for f, place in zip(files, places, strict=True) for p in f.pages}
    uses = Counter(name for name, _ in named)

    def renamed(page: Page, file: ReadingFile, place: str) -> Page:
        is_placeholder = len(file.pages) == 1 and uses[place + page.name] > 1
        return replace(page, name=place + (page_name(file.path) if is_placeholder else page.name))

    return [
        replace(file, pages=tuple(renamed(page, file, place) for page in file.pages), subfolder=place)
        for file, place in zip(files, places, strict=True)
    ]


def _one_for_each_page(files: list[ReadingFile]) -> list[ReadingFile]:
    """Of several formats of one reading, that which `apply` can correct in place, and which has the finest boxes."""

    def merit(file: ReadingFile) -> tuple[bool, int]:
        boxed = sum(bool(glyph.text.strip()) for page in file.pages for line in page.lines for glyph in line.glyphs)
        return file.format in _REWRITTEN, boxed

    owners: dict[str, ReadingFile] = {}
    for file in sorted(files, key=merit, reverse=True):
        for page in file.pages:
            owner = owners.setdefault(page.name, file)
            if owner is not file and not is_one_reading(*([p.text for p in each.pages] for each in (owner, file))):
                raise HomoglyphError(f"{owner.path} and {file.path} both read the page {page.name}. Keep one.")
    kept = {file.path for file in owners.values()}
    return [file for file in files if file.path in kept]


def is_one_reading(texts: Iterable[str], others: Iterable[str]) -> bool:
    """Whether two files' texts are one reading. An engine's formats differ in their spaces and their order of lines."""
    return sorted("".join("".join(texts).split())) == sorted("".join("".join(others).split()))


def reading_files(path: Path) -> list[Path]:
    """`path` itself, or the files under it whose suffix a reading may have."""
    return list(filter(has_reading_suffix, files_under(path))) if path.is_dir() else [path]


def has_reading_suffix(file: Path) -> bool:
    return table_suffix(file) in _SUFFIXES


def page_name(path: Path) -> str:
    """The image that a file is named after: p1 for p1.xml, p1.gt.txt, p1.jpg.json and PaddleOCR's p1_res.json."""
    path = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    name = re.sub(r"\.(gt|ocr|alto|page|hocr|word_results)$", "", legible(path.stem), flags=re.IGNORECASE)
    name = name.removesuffix("_res") if path.suffix.lower() == ".json" else name
    return Path(name).stem if Path(name).suffix.lower() in IMAGE_SUFFIXES else name


def recognise(path: Path, *, encoding: str | None = None, version: int = READER_VERSION) -> ReadingFile | None:
    """Read one file. None means text, Markdown or ordinary HTML, or a table without boxes."""
    suffix = table_suffix(path)
    if suffix in IMAGE_SUFFIXES or suffix in (".pdf", ".doc", ".docx"):
        raise HomoglyphError(f"{path} is not text, a table or an OCR program's output.")
    text = "" if suffix in BINARY_SUFFIXES else read_text(path, encoding=encoding)
    if suffix in MARKDOWN_SUFFIXES or (suffix in HTML_SUFFIXES and not re.search(r"\bocrx?_(page|line|word)", text)):
        return None
    try:
        if text[: len(TESSERACT_HEADER)].lower() == TESSERACT_HEADER:
            return _assemble(path, "tesseract", read_tesseract_tsv(text, version))
        if _MARKUP.match(text):
            return _read_markup(path, text, version)
        if _LABELLED_LINE.match(text):
            return _assemble(path, "json", _read_labelled(path, text))
        if suffix in TABLE_SUFFIXES and not _ENGINE_RECORD.match(text):
            return _read_table(path, encoding)
        if _JSON.match(text) or suffix == ".json":
            drafts = read_engine_json(_parse_saved(path, text))
            return _assemble(path, "json", [_numbered(page, path) for page in drafts] if version > 1 else drafts)
        if suffix in _MARKUP_SUFFIXES:
            return _read_markup(path, text, version)
        return _read_table(path, encoding) if re.search(r"x0\W+y0", text[:2000], re.IGNORECASE) else None
    except Fault as fault:
        raise HomoglyphError(f"{path}: {fault}.") from None
    except RecursionError:
        raise HomoglyphError(f"{path}: nested too deeply to be a reading.") from None


def _read_table(path: Path, encoding: str | None) -> ReadingFile | None:
    from homoglyph.formats.tables.files import read_table  # pyarrow is slow to import

    table = read_table(path, encoding=encoding, columns=COLUMNS)
    if names_found(table.column_names, REQUIRED) < len(REQUIRED):
        return None
    return ReadingFile(path, "table", tuple(table_pages(table, path)))


def _read_markup(path: Path, text: str, version: int) -> ReadingFile:
    root = parse_markup(text)
    kind: Format
    match local_name(root):
        case "alto":
            kind, pages = "alto", read_alto(root, version)
        case "PcGts":
            kind, pages = "page", read_page_xml(root, version)
        case "OCRDATASET":
            kind, pages = "ndlocr", read_ndlocr(root)
        case _:
            kind, pages = "hocr", read_hocr(root, version)
    if not pages:
        raise Fault("it has no page of hOCR, ALTO, PAGE or NDLOCR")
    return _assemble(path, kind, pages, root)


def _parse_saved(path: Path, text: str) -> Any:
    """One JSON value, or one a line, or the Python lists that EasyOCR's command prints."""
    if re.match(r"\s*\[?\(", text):
        bare = re.sub(r"np\.(?:u?int|float)\d+\(([-+.\de]+)\)", r"\1", text.strip())
        try:
            return list(
                ast.literal_eval(bare if bare[0] == "[" else f"[{','.join(filter(str.strip, split_lines(bare)))}]")
            )
        except (SyntaxError, ValueError, TypeError, MemoryError):
            raise Fault("it begins as EasyOCR's printed output does, but is cut short or changed") from None
    lines = [(number, line.strip()) for number, line in enumerate(split_lines(text), 1) if line.strip()]
    if len(lines) > 1 and all(line[0] + line[-1] == "{}" for _, line in lines):
        return [parse_json(line, path, first_line=number) for number, line in lines]
    return parse_json(text, path)


def _read_labelled(path: Path, text: str) -> list[DraftPage]:
    """PaddleOCR 2's system_results.txt and Label.txt: an image, a tab and its lines."""
    pages = []
    for number, line in enumerate(split_lines(text), 1):
        if line.strip():
            image, _, lines = line.partition("\t")
            pages += [
                page._replace(image=image) for page in read_engine_json(parse_json(lines, path, first_line=number))
            ]
    return pages


def _numbered(page: DraftPage, path: Path) -> DraftPage:
    """A page of a PDF is named as `page_images` names it, since a file may hold any few of them."""
    if not page.in_pdf:
        return page
    pdf, number = page.in_pdf
    return page._replace(image=f"{PureWindowsPath(pdf).stem or page_name(path)}_{number:04}.pdf")


def _assemble(path: Path, kind: Format, drafts: list[DraftPage], root: Any = None) -> ReadingFile:
    images = [PureWindowsPath((draft.image or "").strip()).stem for draft in drafts]
    names = [name if name not in ("", "unknown", "stdin", "-") else page_name(path) for name in images]
    uses, seen = Counter(names), Counter[str]()
    pages, elements = [], []
    for name, draft in zip(names, drafts, strict=True):
        seen[name] += 1
        kept = [line for line in draft.lines if line.pieces]
        lines = (Line(own or str(k), tuple(piece.glyph for piece in pieces)) for k, (own, pieces) in enumerate(kept, 1))
        pages.append(Page(name if uses[name] == 1 else f"{name}_{seen[name]:04}", tuple(lines), draft.size))
        elements += [piece.element for line in kept for piece in line.pieces]
        if re.search("[\ud800-\udfff]", pages[-1].text):
            raise Fault(f"the page {name} holds half a character (a lone surrogate)")
    return ReadingFile(path, kind, tuple(pages), root, tuple(elements) if root is not None else ())
