import random
import tracemalloc
import unicodedata
from functools import cache

import jiwer
import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

from homoglyph import HomoglyphError, score
from homoglyph.scoring.edits import trim_equal_ends
from homoglyph.scoring.likeness import compare_symbols
from homoglyph.scoring.order import count_moves
from homoglyph.text.scripts import level
from homoglyph.text.variants import are_variants, fold_width

POEM = ["床前明月光疑是地上霜", "舉頭望明月低頭思故鄉", "春眠不覺曉處處聞啼鳥", "夜來風雨聲花落知多少"]


def parts(result):
    return {name: count for name, count in result.parts.items() if count}


def garbled(text, rng, letters, rate):
    return "".join(rng.choice(["", c + rng.choice(letters), *letters[:3]]) if rng.random() < rate else c for c in text)


def test_one_misread_character():
    result = score("今日天氣很好", "今曰天氣很好")
    assert (result.cer, result.errors, result.length, result.confusions) == (1 / 6, 1, 6, {("日", "曰"): 1})


@pytest.mark.parametrize("padding", ["", "".join(POEM) * 3])
def test_the_alignment_pairs_look_alikes(padding):
    for truth, reading in (("大未人", "末人"), ("未大人", "末人")):
        result = score(f"A{padding}{truth}{padding}B", f"{padding}{reading}{padding}")
        assert set(result.confusions) == {("A", ""), ("大", ""), ("未", "末"), ("B", "")}
    assert score("大未人", "末人").confusions == {("大", ""): 1, ("未", "末"): 1}


def test_the_rate_is_pooled_and_the_mean_over_lines_is_apart():
    result = score(["山", "一二三四五六七八九"], ["出", "一二三四五六七八九"])
    assert (result.cer, result.mean_line_cer, result.line_accuracy) == (0.1, 0.5, 0.5)


def test_width_is_forgiven_but_a_circled_digit_is_not():
    result = score("第12号①", "第１２号1")
    assert (result.cer, result.cer_folded, result.parts["width"]) == (3 / 5, 1 / 5, 2)


def test_simplifying_is_one_habit():
    result = score("學而時習之", "学而时习之")
    assert (result.cer, result.cer_folded, parts(result)) == (3 / 5, 0, {"variant": 3})
    assert [habit[:3] for habit in result.habits] == [("simplifies", 3, 3)]


def test_look_alikes_are_never_folded():
    result = score("自己", "自已")
    assert (result.cer_folded, parts(result)) == (0.5, {"look_alike": 1})
    assert score("頭髮", "頭發").cer_folded == 0.5


def test_composition_is_no_error():
    assert score("한국", unicodedata.normalize("NFD", "한국")).cer == 0


def test_two_swapped_lines_are_one_fault_of_order():
    for truth, reading in (
        ("\n".join(POEM[:2]), "\n".join(POEM[1::-1])),
        (POEM[:2], POEM[1::-1]),
        ("甲\n乙", "乙\n甲"),
    ):
        result = score(truth, reading)
        assert (result.confusions, result.order_faults, result.line_accuracy) == ({}, 1, 1)
        assert parts(result) == {"order": result.errors}


def test_a_long_text_takes_modest_memory():
    rng = random.Random(0)
    truth = "".join(rng.choices(level("zht", 1), k=100_000))
    reading = "".join("龘" if k % 20 == 0 else char for k, char in enumerate(truth))
    score("山", "出")
    tracemalloc.start()
    result = score(truth, reading)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.cer, result.cer_folded, result.confusions.total()) == (0.05, 0.05, 5000)
    assert peak < 50e6


@pytest.mark.parametrize("line_breaks", [True, False])
def test_misreadings_are_found_in_columns_read_backwards(line_breaks):
    reading = "\n".join(POEM[::-1]).replace("鳥", "烏").replace("上", "")
    result = score("\n".join(POEM), reading, line_breaks=line_breaks)
    assert (result.confusions, result.order_faults) == ({("鳥", "烏"): 1, ("上", ""): 1}, 3)
    assert result.line_errors.tolist() == [1, 0, 1, 0]


def test_a_moved_block_is_one_fault():
    assert [count_moves(order) for order in ([0, 1, 2], [3, 4, 5, 0, 1, 2], [1, 0, 3, 2], [])] == [0, 1, 2, 0]


def test_an_insertion_between_lines_goes_to_the_line_it_was_read_on():
    assert score("山川\n田中", "山川。\n田中", line_breaks=False).line_errors.tolist() == [1, 0]
    assert score("山川\n田中", "山川\n。田中", line_breaks=False).line_errors.tolist() == [0, 1]


def test_every_kind_of_error():
    truth = ["未", "一", "山川", "田", "關", "辻\U000e0100", "ｽﾞ", "A B", "山 川", "甲乙丙"]
    reading = ["末", "鬱", "山", "田中", "関", "辻", "ズ", "A　B", "山川", "甲 丙"]
    result = score(truth, reading)
    assert parts(result) == {
        "look_alike": 1,
        "other": 1,
        "dropped": 2,
        "inserted": 1,
        "variant": 2,
        "width": 1,
        "spacing": 2,
    }
    assert result.folded == (5, 15)


def test_spaces_between_characters_hide_no_right_one():
    assert parts(score("甲乙丙丁戊己庚辛", "甲 乙 丙 丁")).keys() <= {"dropped", "spacing"}


def test_clusters_count_once():
    result = score("𠮷👨\u200d🔬か\u309a辻\U000e0100\r\n山", "吉👨か\u309a辻\U000e0100\n山")
    assert (result.length, result.confusions) == (6, {("𠮷", "吉"): 1, ("👨\u200d🔬", "👨"): 1})


@pytest.mark.parametrize(("count", "length", "rate"), [(400, 12, 0.3), (20, 400, 0.1), (3, 2000, 0.9)])
def test_on_plain_text_the_rate_is_jiwers_and_the_parts_add_up(count, length, rate):
    rng, letters = random.Random(count), "未末大人山出學学１1ab \n"
    truths = ["".join(rng.choices(letters, k=rng.randint(0, length))) for _ in range(count)]
    readings = [garbled(text, rng, letters, rate) for text in truths]
    result = score(truths, readings)
    assert result.cer == jiwer.cer(truths, readings)
    assert sum(result.parts.values()) == result.errors == result.confusions.total() + result.parts["order"]
    assert min(result.parts.values()) >= 0
    folded = (["".join(fold_width(t).replace("學", "学").split()) for t in side] for side in (truths, readings))
    assert result.folded.part == sum(map(Levenshtein.distance, *folded))


def test_no_shortest_alignment_pairs_better():
    rng, letters = random.Random(2), "未末大太人入山學学"
    known = score(letters, letters)
    ids = {char: np.array([known.alphabet.clusters.index(char)], np.int32) for char in letters}

    @cache
    def likeness(x, y):
        return 1 if x == y or are_variants(x, y) else known.likeness.between(ids[x], ids[y])[0]

    @cache
    def best(a, b):
        """The fewest edits, then the most likeness among the pairs."""
        if not a or not b:
            return len(a + b), 0
        paired, gaps = best(a[1:], b[1:]), min(best(a[1:], b), best(a, b[1:]))
        return min((paired[0] + (a[0] != b[0]), paired[1] - likeness(a[0], b[0])), (gaps[0] + 1, gaps[1]))

    for _ in range(150):
        a, b = ("".join(rng.choices(letters, k=rng.randint(1, 7))) for _ in "ab")
        found = score(a, b).confusions
        lost = sum(count * (1 - (likeness(x, y) if y else 0)) for (x, y), count in found.items() if x)
        assert (found.total(), lost - len(a)) == pytest.approx(best(a, b))


def test_trimming_against_a_naive_twin():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 2, (2, 30), np.int32)
    spans = np.sort(rng.integers(0, 31, (300, 2, 2)), axis=2).reshape(-1, 4)
    trim_equal_ends(a, b, trimmed := spans.copy())
    for (a0, a1, b0, b1), (c0, c1, d0, d1) in zip(spans, trimmed, strict=True):
        x, y = a[a0:a1].tolist(), b[b0:b1].tolist()
        for end in (0, -1):
            while x and y and x[end] == y[end]:
                del x[end], y[end]
        assert (a[c0:c1].tolist(), b[d0:d1].tolist()) == (x, y)


def test_comparing_symbols_against_a_naive_twin():
    rng = np.random.default_rng(0)
    directions, (x, y) = rng.integers(-127, 128, (9, 128), np.int8), rng.integers(0, 9, (2, 200), np.int32)
    lengths, form, space = np.linalg.norm(directions, axis=1), np.arange(9, dtype=np.int32) // 2, np.arange(9) > 6
    compare_symbols(x, y, directions, 1 / lengths, form, space, found := np.empty(200))
    unit = directions / lengths[:, None]
    cases = [space[x] != space[y], space[x] | (form[x] == form[y])]
    assert found == pytest.approx(np.select(cases, [-1, 1], (unit[x] * unit[y]).sum(axis=1)))


def test_empty_truth_counts_what_was_inserted_and_a_missing_reading_is_wholly_wrong():
    assert [score("", "").cer, score("", "東京都").cer, score([], []).cer] == [0, 3, 0]
    assert score(["", "山川"], ["田", "山川"]).cer == 0.5
    assert score(pd.Series(["山川", "田"]), pd.Series([None, "田"])).confusions == {("山", ""): 1, ("川", ""): 1}


def test_bad_arguments(monkeypatch):
    monkeypatch.setattr("homoglyph.scoring.edits.MAX_LENGTH", 5)
    for truth, reading, message in (
        (["山", "川"], ["山"], "the truth has 2 and the reading has 1"),
        ("山", 3, "string or a list"),
        (["山"], [3], "must hold strings"),
        ("山" * 6, "", "5 characters at most"),
    ):
        with pytest.raises(HomoglyphError, match=message):
            score(truth, reading)


def test_words_are_counted_only_where_the_script_has_spaces():
    assert score("서울 특별시\n종로구 청운동", "서울 특벌시\n종로구 청운동", line_breaks=False).word_errors == (1, 4)
    assert score("the cat sat", "the hat").wer == jiwer.wer("the cat sat", "the hat")
    assert score("今日天氣很好", "今曰天氣很好").wer is None


@pytest.mark.parametrize(
    ("truth", "reading", "habit"),
    [
        ("為" * 132, "爲" * 120 + "為" * 12, "writes 爲 for 為, 120 of 132 times"),
        ("說衛裡著", "説衞裏着", "writes Hong Kong forms for Taiwan's, 4 of 4 times"),
        ("説衞裏着", "說衛裡著", "writes Taiwan forms for Hong Kong's, 4 of 4 times"),
        ("関鉄学", "關鐵學", "writes old Japanese forms, 3 of 3 times"),
        ("时习们", "時習们", "writes Traditional forms, 2 of 3 times"),
        ("第123号", "第１２3号", "writes full-width forms, 2 of 3 times"),
        ("甲乙丙丁", "甲 乙 丙 丁", "adds a space after a character, 3 of 4 times"),
    ],
    ids=lambda value: value[:12],
)
def test_habits(truth, reading, habit):
    assert [str(found).partition(" (")[0] for found in score(truth, reading).habits] == [habit]


def test_a_few_slips_or_another_languages_forms_are_no_habit():
    assert score("時習" * 100, "时习" + "時習" * 99).habits == []
    assert score("眞藏", "真蔵", lang="zht").habits == []


def test_accuracy_by_frequency_forgives_forms():
    assert score("山川學𠀀", "山州学", lang="zht").accuracy_by_frequency == {"common": (2, 3), "very rare": (0, 1)}


def test_radical_code_points_are_forms_of_their_characters():
    result = score("山田の人は西の長い道", "⼭⽥の⼈は⻄の⻑い道")
    assert (result.cer, result.cer_folded, parts(result)) == (0.5, 0, {"variant": 5})
    assert [habit.name for habit in result.habits] == ["writes radicals' code points"]
    assert [score(*pair).cer_folded for pair in ("⻲亀", "戸⼾", "日⽈")] == [0, 0, 1]


@pytest.mark.parametrize(
    ("truth", "reading", "lang", "real"),
    [
        ("皇后", "皇後", None, 1),
        ("皇后陛下は千里の道を行く", "皇後陛下は千裏の道を行く", None, 2),
        ("孔子云學而時習之", "孔子雲學而時習之", None, 1),
        ("以后我们再说", "以後我們再說", None, 0),
        ("以后", "以後", "zhs", 0),
        ("以後", "以后", None, 0),
        ("弁護士と芸術", "辯護士と藝術", None, 0),
    ],
)
def test_a_character_in_its_own_right_is_no_simplification(truth, reading, lang, real):
    result = score(truth, reading, lang=lang)
    assert (len(result.real_edits.item), result.folded.part) == (real, real)
    assert not (real and result.habits)


@pytest.mark.parametrize("lang", [None, "ja"])
def test_japanese_read_as_simplified_chinese_is_simplifying(lang):
    assert [habit[:2] for habit in score("島の戸", "岛の户", lang=lang).habits] == [("simplifies", 2)]
    assert [habit.name for habit in score("岛们", "島們").habits] == ["writes Traditional forms"]
