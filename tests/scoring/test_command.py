import json

import pytest

from homoglyph import score
from homoglyph.glyphs.fonts import packaged_faces
from homoglyph_synth.rendering import render_line

PAGE = """<PcGts><Page imageFilename="scan.png"><TextRegion>
<TextLine><Coords points="0,0 60,20"/><TextEquiv><Unicode>山川商店</Unicode></TextEquiv></TextLine>
<TextLine><Coords points="0,20 90,30"/><TextEquiv><Unicode>大和製鋼</Unicode></TextEquiv></TextLine>
</TextRegion></Page></PcGts>"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())

    return write


@pytest.fixture
def scored(run):
    return lambda *arguments: json.loads(run("score", *arguments, "--json").stdout)


def counts(summary):
    return [(reading["errors"], reading["length"]) for reading in summary["readings"]]


def test_the_table_labels_the_pooled_rate_and_the_mean(run, files):
    files({"truth.txt": "山\r\n一二三四五六七八九\r\n", "ocr.txt": "出 \n\n一二三四五六七八九\n\f"})
    rows = [" ".join(row.split()) for row in run("score", "truth.txt", "ocr.txt").stdout.splitlines()]
    assert {"CER, pooled 10.00% (1/10)", "CER, mean over lines 50.00%", "Confusions: 山→出 1"} <= set(rows)


def test_line_breaks_and_pairing_by_line(scored, files):
    files({"truth.txt": "山川\n商店", "ocr.txt": "山\n川商店"})
    options = ([], ["--line-breaks"], ["--by-line"])
    assert [counts(scored("truth.txt", "ocr.txt", *each))[0] for each in options] == [(0, 4), (2, 5), (2, 4)]


def test_a_missing_file_is_wholly_wrong_and_an_extra_one_is_reported(run, files, tmp_path):
    files({"truth/a.gt.txt": "山川商店\n大和製鋼", "truth/b.txt": "田中", "ocr/a.xml": PAGE, "ocr/c.txt": "林"})
    done = run("score", "truth", "ocr", "--json")
    (reading,) = json.loads(done.stdout)["readings"]
    assert (reading["cer"], reading["missing"], reading["extra"]) == (0.2, ["b"], ["c"])
    assert "1 missing, counted as wholly wrong: b" in done.stderr and "not scored: c" in done.stderr
    result = score(tmp_path / "truth", tmp_path / "ocr")
    assert (result.cer, result.missing, result.extra) == (0.2, ("b",), ("c",))


def test_tables_pair_by_key_or_else_by_position(scored, files):
    files(
        {
            "truth.csv": "ID,Truth\n1,山川\n2,田中\n",
            "shuffled.tsv": "id\ttext\n2\t田中\n1\t山州\n",
            "gap.csv": "ocr,confidence\n,\n田中,1\n",
            "lines.txt": "\n田中\n",
            "both.csv": "truth,reading,other\n山川,山州,\n",
            "labels.txt": "crops/1.png\t山川\ncrops/2.png\t田申\n",
        }
    )
    summary = scored("truth.csv", "shuffled.tsv", "gap.csv", "labels.txt")
    assert counts(summary) == [(1, 4), (2, 4), (1, 4)]
    assert counts(scored("truth.csv", "lines.txt")) == [(2, 4)]
    assert counts(scored("truth.csv", "shuffled.tsv", "--by-line")) == [(4, 4)]
    assert counts(scored("both.csv")) == [(1, 2)]
    assert counts(scored("both.csv", "--reading-column", "reading", "--reading-column", "other")) == [(1, 2), (2, 2)]


def test_readings_are_compared_with_intervals(scored, run, files):
    lines = [f"山川商店{k}" for k in range(40)]
    worse, same = [line.replace("川", "州") for line in lines], ["山", *lines[1:]]
    files({"truth.txt": "\n".join(lines), "a/ocr.txt": "\n".join(worse), "b/ocr.txt": "\n".join(same)})
    summary = scored("truth.txt", "a/ocr.txt", "b/ocr.txt", "truth.txt")
    assert [reading["name"] for reading in summary["readings"]] == ["a/ocr.txt", "b/ocr.txt", "truth.txt"]
    assert [pair["cer"]["excludes_zero"] for pair in summary["differences"]] == [True, True, False]
    assert summary["differences"][1]["cer"]["value"] == summary["readings"][0]["cer"]
    files({"short.txt": "山"})
    assert "Too little text to tell" in run("score", "short.txt", "short.txt", "truth.txt").stdout


def test_corrections_and_flags(scored, files):
    rows = ["2,太,0.9", "2,和,0.6", "2,,0.7", "2,鋼,0", "1,山,0", "1,州,0.1", "1,商,0", "1,店,0"]
    files(
        {
            "truth.txt": "山川商店\n大和製鋼株",
            "before.txt": "山州商店\n太和製鋼株",
            "after.txt": "山州商店\n大和製綱株",
            "glyphs.csv": "page,line,text,suspicion\n" + "".join(f"p,{row}\n" for row in rows),
        }
    )
    summary = scored("truth.txt", "after.txt", "--before", "before.txt", "--flags", "glyphs.csv")
    changed, flags = summary["readings"][1]["corrections"], summary["flags"]
    assert [changed[key] for key in ("fixed", "broken", "missed", "net_change")] == [1, 1, 1, 0]
    assert [flags[key] for key in ("flagged", "caught", "errors")] == [3, 2, 4]
    assert flags["average_precision"] == pytest.approx((1 + 1 + 3 / 4) / 4)


def test_an_engine_is_run_and_timed_on_transcribed_images(scored, files):
    files({"lines/a.gt.txt": "山川商店", "lines/b.txt": "大和工業", "lines/no_image.txt": "田中"})
    face = packaged_faces()[0]
    render_line("山川商店", face).save("lines/a.png")
    render_line("大和工業", face, vertical=True).save("lines/b.png")
    render_line("林", face).save("lines/no_truth.png")
    (reading,) = scored("lines", "--engine", "rapidocr")["readings"]
    assert (reading["errors"], reading["missing"], reading["extra"]) == (2, ["no_image"], ["no_truth"])
    assert reading["seconds_per_line"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.txt", "Give a READING"),
        ("a.txt bad.xml", "bad.xml: line 1, column"),
        ("wide.csv a.txt", "--truth-column"),
        ("twice.csv a.txt", "two rows named '1'"),
        ("both a.txt", "both hold a"),
        ("a.txt --engine rapidocr", "No image"),
        ("a.txt out/scores.json -o out", "also an input"),
    ],
)
def test_mistakes(run, files, arguments, message):
    files({"a.txt": "山", "bad.xml": "<alto>", "wide.csv": "x,y\n1,2\n", "twice.csv": "id,text\n1,山\n1,川\n"})
    files({"both/a.txt": "山", "both/a.xml": PAGE, "out/scores.json": "[]"})
    assert message in run("score", *arguments.split(), code=2).stderr


def test_an_empty_reading_gets_a_whole_report(run, files, scored):
    files({"empty.txt": "", "a.txt": "東京都"})
    assert counts(scored("a.txt", "a.txt", "empty.txt", "-o", "out")) == [(0, 3), (3, 3)]
    assert "100.00% (3/3)" in run("score", "a.txt", "empty.txt", "-o", "out").stdout


def test_the_report_stands_alone_and_shows_text_as_text(run, files, browser, tmp_path):
    files({"truth/p.xml": PAGE, "ocr/p.txt": "山川商店\n<b>=' =</b><img src=x>", "ocr/<i>.txt": "林"})
    render_line("山川商店大和製鋼", packaged_faces()[0]).save("truth/p.png")
    run("score", "truth", "ocr", "-o", "out")
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "out/report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert "".join(page.locator(".diff del").all_inner_texts()) == "<b>=' =</b><img src=x>"
    assert "".join(page.locator(".diff ins").all_inner_texts()) == "大和製鋼"
    assert "<i>" in page.inner_text(".warning") and page.locator("b").count() == 0
    assert page.eval_on_selector_all("img", "all => all.map(i => [i.naturalWidth, i.naturalHeight])") == [[90, 10]]
    assert json.loads((tmp_path / "out/scores.json").read_bytes())["version"] == 1


@pytest.mark.parametrize("end", ["", "\f"])
def test_one_text_with_form_feeds_is_its_pages_in_order(run, files, end):
    files({"truth/p2.txt": "山川\n商店", "truth/p10.txt": "大和", "read.txt": f"山川\n商店\n\f太和\n{end}"})
    files({"read/p2.txt": "山川\n商店", "read/p10.txt": "太和"})
    whole, paged = (json.loads(run("score", "truth", name, "--json").stdout) for name in ("read.txt", "read"))
    assert json.dumps(whole).replace("read.txt", "read") == json.dumps(paged)


@pytest.mark.parametrize(
    "arguments",
    [("empty.txt", "ocr.txt"), ("blank.txt", "ocr.txt", "--by-line"), ("both.csv",), ("truth", "ocr")],
)
def test_a_wholly_empty_truth_is_refused(run, files, tmp_path, arguments):
    files({"empty.txt": "", "blank.txt": " \n\n", "ocr.txt": "山川\n", "both.csv": "truth,reading\n,山川\n ,大和\n"})
    files({"truth/1.txt": "", "truth/2.txt": "\n", "ocr/1.txt": "山川", "ocr/2.txt": "大和"})
    result = run("score", *arguments, "-o", "report", code=2)
    assert f"There is no text in {arguments[0]}" in result.stderr
    assert not result.stdout and not (tmp_path / "report").exists()
