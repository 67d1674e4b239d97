import csv
import io
import json
import random
import signal
import subprocess
import sys
import time

import pyarrow as pa
import pytest

from homoglyph.formats.tables.files import read_table, write_table

LEFT = "id,name\n007,大和製鋼\n008,NA\n009,=<b>山川商店</b>\n010,北海水産\n"
RIGHT = "id,name\n001,昭和製鋼\n007,太和製鋼\n008,NA\n009,=<b>山川商店</b>\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "left.csv").write_text(LEFT, "utf-8")
    (tmp_path / "right.csv").write_text(RIGHT, "cp932")
    return tmp_path / "left.csv", tmp_path / "right.csv"


def rows_of(printed):
    return list(csv.DictReader(io.StringIO(printed.removeprefix("\ufeff"))))


def test_cells_come_out_as_typed(run, files):
    rows = rows_of(run("link", *files, "--on", "Name", "--explain").stdout)
    assert [(row["id_left"], row["id_right"]) for row in rows] == [
        ("007", "007"),
        ("008", ""),
        ("009", "009"),
        ("010", ""),
    ]
    assert [row["name_left"] for row in rows] == ["大和製鋼", "NA", "'=<b>山川商店</b>", "北海水産"]
    assert rows[0]["explanation"].startswith("太→大 ")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_every_format_in_and_out(run, files, tmp_path, suffix):
    write_table(read_table(files[0]), tmp_path / f"in{suffix}")
    run("link", tmp_path / f"in{suffix}", files[1], "--on", "name", "-o", tmp_path / f"out{suffix}")
    assert read_table(tmp_path / f"out{suffix}")["name_left"].to_pylist()[:3] == ["大和製鋼", "NA", "=<b>山川商店</b>"]
    assert read_table(tmp_path / f"out{suffix}")["name_right"].to_pylist()[0] == "太和製鋼"


@pytest.mark.parametrize("method", ["calibrated", "homoglyph"])
def test_report(run, files, tmp_path, browser, method):
    files[0].write_text(LEFT.replace("山川", "山州").replace("NA", "NEC"), "utf-8")
    files[1].write_text(RIGHT.replace("NA", "NEC"), "utf-8")
    limit = ["--max-distance", 2] if method == "homoglyph" else []
    done = run(
        "link", *files, "--on", "name", "--method", method, *limit, "--truth", "id", "--report", tmp_path / "r.html"
    )
    assert "accuracy 1.000 (4 of 4), precision 1.000 (3 of 3), recall 1.000 (3 of 3)" in done.stderr
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    assert "100.0%" in page.inner_text("#rates")
    assert "太 → 大" in page.inner_text(".confusions")
    assert page.locator("svg").count() == 10
    assert page.locator("b").count() == 0
    assert method == "calibrated" or "<b>山州商店</b>" in page.inner_text("#doubtful")


def test_channels_are_saved_fitted_and_reused(run, files, tmp_path):
    run("link", *files, "--on", "name", "--save-channel", tmp_path / "a.json", "-o", tmp_path / "out.csv")
    run("fit", tmp_path / "out.csv", "--left-on", "name_left", "--right-on", "name_right", "-o", tmp_path / "b.json")
    for name in ("a.json", "b.json"):
        assert [ord("太"), ord("大")] in [row[:2] for row in json.loads((tmp_path / name).read_text())["confusions"]]
        rows = rows_of(run("link", *files, "--on", "name", "--channel", tmp_path / name).stdout)
        assert [row["right_row"] for row in rows] == ["1", "", "3", ""]


def test_dedupe_and_correct(run, tmp_path):
    (tmp_path / "t.csv").write_text("place\n北海道札幌市\n那覇市\n北海遒札幌市\n", "utf-8")
    (tmp_path / "words.txt").write_text("北海道札幌市\n青森県青森市\n", "utf-8")
    rows = rows_of(run("dedupe", tmp_path / "t.csv", "--on", "place").stdout)
    assert [row["cluster"] for row in rows] == ["0", "1", "0"]
    rows = rows_of(run("correct", tmp_path / "t.csv", tmp_path / "words.txt", "--on", "place").stdout)
    assert [row["place_corrected"] for row in rows] == ["北海道札幌市", "那覇市", "北海道札幌市"]


@pytest.mark.parametrize(
    ("left", "message"),
    [
        ("id,firm\n1,山\n", "left.csv has no column 'name'"),
        ("id,name\n", "left.csv is empty"),
        ("", "left.csv is empty"),
        (f"name\n山\n{'山' * 1001}\n", "left.csv, column 'name', row 1 (from 0): 1,001 characters"),
    ],
    ids=["column", "no rows", "no bytes", "long cell"],
)
def test_bad_tables(run, files, tmp_path, left, message):
    files[0].write_text(left, "utf-8")
    assert message in run("link", *files, "--on", "name", "-o", tmp_path / "out.csv", code=2).stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("option", ["-o", "--report", "--save-channel"])
def test_inputs_are_never_replaced(run, files, option):
    assert "also an input" in run("link", *files, "--on", "name", option, files[0], code=2).stderr
    assert files[0].read_text("utf-8") == LEFT


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_leaves_nothing(names, tmp_path):
    rng = random.Random(0)
    write_table(pa.table({"name": ["".join(rng.sample(names, 3)) for _ in range(150_000)]}), tmp_path / "big.csv")
    # Python started in the background inherits an ignored SIGINT.
    program = (
        "import signal as s, homoglyph_cli.main as c; s.signal(2, s.default_int_handler); print(flush=True); c.main()"
    )
    arguments = ["link", "big.csv", "big.csv", "--on", "name", "--method", "homoglyph", "-o", "out.csv"]
    with subprocess.Popen([sys.executable, "-c", program, *arguments], cwd=tmp_path, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(2.5)
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == 130
    assert [path.name for path in tmp_path.iterdir()] == ["big.csv"]
