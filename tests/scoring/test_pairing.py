"""Rows are never shifted, dropped or paired by guess, and no file is passed over unsaid."""

import gzip
import json
import random
from pathlib import Path

import pytest

from homoglyph import HomoglyphError, score

TEXTS = ["山川", "田中", "大和", "小林", "高橋"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / name).write_bytes(text.replace("|", "\n").encode())

    return write


@pytest.fixture
def scored(run, files):
    def call(truth, reading, *options, code=0):
        files({"t.csv": truth, "r.csv": reading})
        done = run("score", "t.csv", "r.csv", "--json", *options, code=code)
        return done.stderr if code else json.loads(done.stdout)["readings"][0]

    return call


@pytest.mark.parametrize(
    ("truth", "reading", "errors", "length"),
    [
        ("text|山川|田中|大和|小林|高橋", "text,confidence|山川,1|,|大和,1|小林,1|高橋,1", 2, 10),
        ("text|山川|田中", "text,confidence|山川,1|,", 2, 4),
        ("text,note|山川,a|,|大和,c", "text|山川|田|大和", 1, 4),
        ("text,note|山川,a|,|大和,c", "text,confidence|山川,1|大和,1", 0, 4),
        ("text|山川|大和|小林", "text,confidence|山川,1|,|,|大和,1|小林,1|,", 0, 6),
        ("id,text|a,山川|b,田中|c,大和", "image_name,text|c.png,大和|a.png,山川|b.png,田中", 0, 6),
        ("id,text|1,山川|2,田中|3,大和", "source,text|x/003.png,大和|x/001.png,山川", 2, 6),
        ("page,text|1,山川|1,田中|2,大和", "text|山川|田中|大和", 0, 6),
        ("page,text|1,山川|2,田中|1,大和", "text|山川|田中|大和", 0, 6),
        ("id,text|1,山川|2,田中", "image_name,text|2.png,田中|  |1.png,山川", 0, 4),
        ("text|山川|田中|大和", "page,text|1,山川|1,田中|2,大和", 0, 6),
        ("page,id,text|1,7,山川|1,8,田中|2,9,大和", "id,text|9,大和|8,田中|7,山川", 0, 6),
        ("page,id,text|1,1,山川|1,2,田中|2,3,大和", "id,text|3,大和|2,田中|1,山川", 0, 6),
        ("page,line,text|1,1,山川|1,2,田中|2,1,大和", "page,line,text|2,1,大和|1,2,田中|1,1,山川", 0, 6),
        ("image,text|a/1.png,山川|b/1.png,田中", "file,text|x\\b\\1.jpg,田中|x\\a\\1.jpg,山川", 0, 4),
        ("id,text|1,山川|,|2,田中", ",text|0,山川|1,田中", 0, 4),
        ("name|山川|田中", "ocr_result|山州|田中", 1, 4),
    ],
)
def test_rows_find_their_own_truth(scored, truth, reading, errors, length):
    found = scored(truth, reading)
    assert (found["errors"], found["length"], found["extra"]) == (errors, length, [])


@pytest.mark.parametrize(
    ("truth", "reading", "message"),
    [
        ("text|山川|田中|大和", "text|山川|大和", "t.csv has 3 texts and r.csv 2"),
        ("text|山川|大和", "text|山川|田中|大和", "t.csv has 2 texts and r.csv 3"),
        ("id,text|1,山川|2,田中", "image_name,text|b.png,田中|a.png,山川", "no name in common"),
        ("id,text|1,山川|2,田中|3,大和", "page,text|1,山川|1,田中|2,大和", "no name in common"),
        ("id,text|1,山川|2,田中|3,大和", "id,text|0,山川|1,田中|2,大和", "from 1, and r.csv from 0"),
        ("番号,text|1,山川|2,田中", "番号,text|2,田中|1,山川", "--key 番号"),
        ("id,text|a,山川|b,田中", "sample,text|B,田中|A,山川", "--key id=sample"),
        ("text|山川|田中", "id,text|2,田中|1,山川", "by id, out of order"),
        ("id,text|1,山川|,田中", "id,text|1,山川|2,田中", "no id in row 2"),
        ("text,note|山川,a|,|大和,c|小林,d", "text|山川|大和||小林||", "empty rows in different places"),
        ("page,text|1,山川|1,田中|2,大和", "text|山川|田中", "t.csv has 3 texts and r.csv 2"),
        ("No,text|2,田中|,|1,山川", "sample,text|001,山川|,|002,田中", "--key No=sample"),
        ("山川|田中", "山州|田中", "'山川', may be a heading or a text"),
        ("text|NTT|田中", "NIT|田中", "'NIT', may be a heading or a text"),
    ],
)
def test_doubt_stops_the_run(scored, truth, reading, message):
    assert message in scored(truth, reading, code=2)


def test_the_advice_in_those_messages_works(scored):
    assert scored("id,text|a,山川|b,田中", "sample,text|B,田中|A,山川", "--key", "id=sample")["errors"] == 0
    assert scored("text|山川|田中", "text|山川", "--by-line")["missing"] == ["row 2"]
    assert scored("社|山川", "社|山州", "--truth-column", "社", "--reading-column", "社")["errors"] == 1


def test_a_perfect_reading_scores_nothing_or_stops_however_its_table_is_laid_out(files):
    rng, passed = random.Random(0), 0
    for _ in range(120):
        keys = [rng.choice(["", "id", "image_name", "page", "sample", "No"]) for _ in "tr"]
        for name, key in zip("tr", keys, strict=True):
            spelling = rng.choice(["{}", "{:03}", "scans/{}.png"])
            rows = [f"{spelling.format(k) if key else 0.9},{text}" for k, text in enumerate(TEXTS, 1)]
            if all(keys):
                rng.shuffle(rows)
            for _ in range(rng.choice([0, 0, 1, 2])):
                rows.insert(rng.randrange(len(rows) + 1), ",")
            files({f"{name}.csv": "|".join([f"{key or 'confidence'},text", *rows])})
        try:
            assert score(Path("t.csv"), Path("r.csv")).errors == 0
            passed += 1
        except HomoglyphError as error:
            assert "empty rows in" in str(error) or {"sample", "No"} & set(keys) or set(keys) == {"id", "page"}
    assert passed > 50


def test_empty_rows_in_one_table_change_no_figure(run, files):
    files({"a.csv": "truth,reading|山川,山州|田中,田中", "b.csv": "truth,reading|山川,山州|,|,|田中,田中"})
    assert run("score", "a.csv").stdout == run("score", "b.csv").stdout.replace("b.csv", "a.csv")


def test_subfolders_markdown_and_packed_tables_are_read(run, files, tmp_path):
    files(
        {"t/p1.txt": "山川", "t/vol1/p1.txt": "一、田中|1. 大和|小林 高橋", "t/vol2/p1.txt": "東京", "t/README.md": "x"}
    )
    files({"r/p1.html": "<html><head><title>x</title></head><p>山<b>川</b></p></html>", "r/p1.box": "山 1 1 2 2 0"})
    (tmp_path / "r/vol1").mkdir(), (tmp_path / "r/vol2").mkdir()
    (tmp_path / "r/vol1/p1.md").write_text("# 一、**田中**\n\n1. 大和\n\n![x](a.png)\n\n|小林|高橋|\n|-|-|\n", "utf-8")
    (tmp_path / "r/vol2/p1.csv.gz").write_bytes(gzip.compress("text\n東亰\n".encode()))
    for _ in range(2):  # the second time, its own report lies among the readings
        (found,) = json.loads(run("score", "t", "r", "--json", "-o", "r/report").stdout)["readings"]
        assert (found["errors"], found["length"], found["missing"], found["extra"]) == (1, 18, [], [])


def test_a_file_that_cannot_be_read_is_named_and_fails_the_run(run, files, tmp_path):
    files({"t/p1.txt": "山川", "t/more/p2.docx": "PK", "r/p1.txt": "山川", "other/q.txt": "山川"})
    done = run("score", "t", "r", code=1)
    assert "p2.docx" in done.stderr and "0.00%" in done.stdout
    assert score(tmp_path / "t", tmp_path / "r").unread == (str(tmp_path / "t/more/p2.docx"),)
    assert "no name in common" in run("score", "r", "other", code=2).stderr
    assert "t/more/p2.docx cannot be read" in run("score", "r", "t/more", code=2).stderr.replace("\\", "/")


def test_a_label_file_with_a_blank_reading(run, files):
    files({"t.txt": "a.png\t山川|b.png\t田中", "r.txt": "b.png\t田中|a.png"})
    assert json.loads(run("score", "t.txt", "r.txt", "--json").stdout)["readings"][0]["errors"] == 2
