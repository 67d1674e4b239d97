import hashlib
import json
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.fonts import cached_font_folder, faces_in, packaged_faces
from homoglyph_synth.downloads import DOWNLOADS
from homoglyph_synth.names.sources import NameSource, sample_names


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server: its address, and the folder that it serves."""
    monkeypatch.setenv("HOMOGLYPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    served = tmp_path / "served"
    for name in DOWNLOADS:
        (served / name).mkdir(parents=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", served
        server.shutdown()


def test_a_file_is_fetched_once_and_recorded_with_its_hash_and_credit(run, mirror, tmp_path):
    address, served = mirror
    table = "U+597D\t好\t^⿰女子$(G)\r\n".encode()
    (served / "ids/IDS.TXT").write_bytes(table)
    assert run("data").stdout.count("not fetched") == len(DOWNLOADS)
    kept = tmp_path / "cache/ids/IDS.TXT"
    assert run("data", "ids", "--mirror", address).stdout.strip() == str(kept)
    record = json.loads(kept.with_name("IDS.TXT.json").read_text())
    assert record["sha256"] == hashlib.sha256(table).hexdigest()
    assert "Andrew West" in record["credit"]
    (served / "ids/IDS.TXT").write_text("newer")
    run("data", "ids", "--mirror", address)
    assert kept.read_bytes() == table
    run("data", "ids", "--mirror", address, "--refresh")
    assert kept.read_text() == "newer"


def test_fetched_names_are_what_a_recipe_reads(run, mirror):
    address, served = mirror
    with pytest.raises(HomoglyphError, match="homoglyph data moea"):
        sample_names(NameSource(source="moea"), "zht", 5)
    with zipfile.ZipFile(served / "moea/companies.csv", "w") as archive:
        archive.writestr("董監事資料集.csv", "統一編號,公司名稱\n00000007,山川企業有限公司\n")
    for file in DOWNLOADS["geonames"].files:
        place = "\t".join(["1", "Seoul", "", "서울,한성", *[""] * 4, "KR", *[""] * 10])
        with zipfile.ZipFile(served / "geonames" / file, "w") as archive:
            archive.writestr("XX.txt", "9\t1\tko\t서울\t\t\t\t\t\t" if "alternate" in file else place)
    run("data", "moea", "geonames", "--mirror", address)
    assert sample_names(NameSource(source="moea"), "zht", 5).names == ["山川企業有限公司"]
    assert sample_names(NameSource(source="geonames"), "ko", 5).names == ["서울"]


def test_fetched_fonts_are_found(run, mirror):
    address, served = mirror
    first, *others = (served / "fonts" / file for file in DOWNLOADS["fonts"].files)
    shutil.copy(packaged_faces()[0].path, first)
    for file in others:
        file.write_bytes(b"not used here")
    run("data", "fonts", "--mirror", address)
    assert cached_font_folder() / first.name in {face.path for face in faces_in(cached_font_folder())}


@pytest.mark.parametrize(("content", "message"), [(None, "404"), ("<!doctype html>Sign in", "web page")])
def test_a_failed_download_leaves_nothing(run, mirror, tmp_path, content, message):
    address, served = mirror
    if content:
        (served / "ids/IDS.TXT").write_text(content)
    assert message in run("data", "ids", "--mirror", address, code=2).stderr
    assert not list((tmp_path / "cache/ids").iterdir())
