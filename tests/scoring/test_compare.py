import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from homoglyph import HomoglyphError, compare, score

TRUTH = [f"山川商店{number}" for number in range(30)]
POOR = [text.replace("山", "出") for text in TRUTH]
GOOD = POOR[:3] + TRUTH[3:]


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in {"truth": TRUTH, "poor": POOR, "good": GOOD}.items():
        Path(name).mkdir()
        for number, text in enumerate(texts):
            Path(name, f"{number}.txt").write_text(text, "utf-8")


def test_it_gives_and_writes_what_the_command_does(run):
    found = compare(Path("truth"), [Path("poor"), Path("good")], output="library")
    run("score", "truth", "poor", "good", "-o", "command")
    for name in ("scores.json", "report.html"):
        assert Path("library", name).read_bytes() == Path("command", name).read_bytes()
    assert json.loads(found.to_json())["differences"][0]["cer"]["value"] == found.differences[0].cer.value
    assert repr(found) == "<Comparison: poor CER 17.65%, good CER 1.76%>"


def test_texts_are_compared_as_their_files_are():
    found = compare(TRUTH, {"poor": POOR, "good": GOOD}, output="report")
    assert found.differences == compare(Path("truth"), {"poor": Path("poor"), "good": Path("good")}).differences
    [(first, second, cer, _)] = found.differences
    assert (first, second, cer.low > 0) == ("poor", "good", True)
    assert "山" in Path("report/report.html").read_text("utf-8")


def test_strings_count_their_line_breaks_as_in_score():
    assert compare("山\n\n川", "山川").scores["reading 1"].errors == score("山\n\n川", "山川").errors == 2


def test_a_correction_is_told_from_an_earlier_file_of_the_same_name():
    found = compare(Path("truth/9.txt"), Path("good/9.txt"), before=Path("poor/9.txt"))
    assert [each.errors for each in found.scores.values()] == [1, 0]
    assert compare(TRUTH, [GOOD], before=POOR).readings[1].corrections[:3] == (27, 0, 3)


@pytest.mark.parametrize("truth", [Path("truth/0.txt"), TRUTH[0]])
def test_an_engine_result_is_a_reading(truth):
    result = [([[0, 0], [90, 0], [90, 20], [0, 20]], POOR[0], 0.9)]
    assert compare(truth, {"easy": result}).scores["easy"].confusions == {("山", "出"): 1}


def test_a_long_text_is_compared_on_any_thread():
    text = "".join(TRUTH) * 300
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(compare, text, text[1:]).result().readings[0].score.errors == 1


@pytest.mark.parametrize(
    ("truth", "readings", "message"),
    [
        ("truth", ["poor"], r"give Path\('truth'\)"),
        (Path("truth"), ["poor"], "alike"),
        (TRUTH, [Path("poor")], "alike"),
        (TRUTH, [POOR[1:]], "the truth has 30 and the reading has 29"),
        (["", None], [["山", "川"]], "no text"),
        ([], [[]], "no text"),
    ],
)
def test_what_would_give_a_wrong_score_is_refused(truth, readings, message):
    with pytest.raises(HomoglyphError, match=message):
        compare(truth, readings)
