"""Public name lists, fonts and tables, fetched into the cache when the user asks for them."""

import json
import shutil
import sys
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from homoglyph.cache import cache_folder
from homoglyph.digests import file_digest
from homoglyph.errors import HomoglyphError
from homoglyph.files import write_text, written_whole
from homoglyph_synth.archives import members, naming_damage

_RECORD_VERSION = 1
_GEONAMES = "https://download.geonames.org/export/dump"
_COUNTRIES = ("CN", "TW", "HK", "MO", "JP", "KR", "KP")
_NOTO = "https://github.com/notofonts/noto-cjk/raw/main"


class Download(NamedTuple):
    """`files` gives the address of each, by its name in the cache."""

    what: str
    credit: str
    files: dict[str, str]


DOWNLOADS = {
    "geonames": Download(
        "Place names of China, Taiwan, Japan and Korea",
        "GeoNames (geonames.org), CC BY 4.0",
        {f"{code}.zip": f"{_GEONAMES}/{code}.zip" for code in _COUNTRIES}
        | {f"alternatenames-{code}.zip": f"{_GEONAMES}/alternatenames/{code}.zip" for code in _COUNTRIES},
    ),
    "moea": Download(
        "Taiwan's registered companies",
        "Ministry of Economic Affairs, Taiwan (data.gov.tw/dataset/96731), Open Government Data License 1.0",
        {"companies.csv": "https://data.gcis.nat.gov.tw/od/file?oid=7E5201D9-CAD2-494E-8920-5319D66F66A1"},
    ),
    "fonts": Download(
        "Serif, bold and brush faces, and one for rare Han",
        "Noto CJK, LXGW WenKai and Nanum Myeongjo, SIL Open Font License 1.1; BabelStone Han, Arphic Public License",
        {
            "NotoSerifCJK-Regular.ttc": f"{_NOTO}/Serif/OTC/NotoSerifCJK-Regular.ttc",
            "NotoSerifCJK-Bold.ttc": f"{_NOTO}/Serif/OTC/NotoSerifCJK-Bold.ttc",
            "NotoSansCJK-Bold.ttc": f"{_NOTO}/Sans/OTC/NotoSansCJK-Bold.ttc",
            "LXGWWenKai-Regular.ttf": "https://github.com/lxgw/LxgwWenKai/releases/download/v1.520/LXGWWenKai-Regular.ttf",
            "NanumMyeongjo-Regular.ttf": "https://github.com/google/fonts/raw/main/ofl/nanummyeongjo/NanumMyeongjo-Regular.ttf",
            "BabelStoneHan.ttf": "https://www.babelstone.co.uk/Fonts/Download/BabelStoneHan.zip",
        },
    ),
    "ids": Download(
        "Ideographic Description Sequences",
        "Andrew West, BabelStone (babelstone.co.uk/CJK/IDS.TXT), copyright waived",
        {"IDS.TXT": "https://babelstone.co.uk/CJK/IDS.TXT"},
    ),
}


def cached_files(name: str) -> list[Path]:
    """Where the files of a download lie once fetched."""
    return [cache_folder() / name / file for file in DOWNLOADS[name].files]


def downloaded_files(name: str) -> list[Path]:
    """As `cached_files`, but they must be there."""
    if not all(path.exists() for path in cached_files(name)):
        raise HomoglyphError(f"The {name} files have not been fetched. Run: homoglyph data {name}")
    return cached_files(name)


def fetch(name: str, *, mirror: str | None = None, refresh: bool = False) -> list[Path]:
    """Fetch what is missing, and record each file's address, hash and credit beside it.

    A `mirror` is the address of a copy of the cache. Publishers replace these files, so no hash can be pinned.
    """
    download = DOWNLOADS[name]
    for path, address in zip(cached_files(name), download.files.values(), strict=True):
        if refresh or not path.exists():
            address = f"{mirror.rstrip('/')}/{name}/{path.name}" if mirror else address
            _save(address, path)
            record = {
                "version": _RECORD_VERSION,
                "url": address,
                "sha256": file_digest(path),
                "credit": download.credit,
            }
            record["fetched"] = datetime.now(UTC).isoformat(timespec="seconds")
            write_text(path.with_name(f"{path.name}.json"), json.dumps(record, indent=2))
    return cached_files(name)


def _save(address: str, path: Path) -> None:
    from pooch import HTTPDownloader

    with written_whole(path) as draft, naming_damage(Path(path.name)):
        try:
            HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=1 << 16, timeout=60)(address, str(draft), None)
        except OSError as error:
            raise HomoglyphError(f"Could not fetch {address}: {error}. You may save it yourself as {path}.") from None
        with draft.open("rb") as stream:
            start = stream.read(64).lstrip()
        zipped = zipfile.is_zipfile(draft)
        if not start or start.startswith(b"<") or (path.suffix == ".zip" and not zipped):
            raise HomoglyphError(f"{address} did not send {path.name}, but a web page or a damaged file.")
        if zipped and path.suffix != ".zip":
            _unzip_in_place(draft)


def _unzip_in_place(path: Path) -> None:
    """Some publishers wrap their one file in a zip, and not always."""
    archive = path.replace(path.with_suffix(".zip"))
    try:
        with path.open("wb") as unpacked:
            for stream in members(archive, path.suffix.lower()):
                shutil.copyfileobj(stream, unpacked)
                break
    finally:
        archive.unlink()
