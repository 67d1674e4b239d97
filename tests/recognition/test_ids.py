import lzma
import random

import pytest

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.recognition.codes import decomposition_code
from homoglyph.recognition.forest import forest_of
from homoglyph.recognition.ids import ARITY, Node, parse, pieces


def random_tree(rng, depth):
    if not depth or rng.random() < 0.3:
        return Node(rng.choice(["木", "𠆢", "{12}", "&CDP-8B7C;", "辻\U000e0100", "？"]))
    operator = rng.choice(list(ARITY))
    return Node(operator, tuple(random_tree(rng, depth - 1) for _ in range(ARITY[operator])))


def test_any_tree_is_read_back_from_its_text_and_from_its_arrays():
    rng = random.Random(0)
    trees = [random_tree(rng, 4) for _ in range(200)]
    assert [parse(str(tree)) for tree in trees] == trees
    forest = forest_of(trees)
    for row, node in enumerate(forest.nodes):
        children = [child for child in forest.kin[row, 2:] if child >= 0]
        assert tuple(forest.nodes[child] for child in children) == node.parts
        for child in children:
            assert forest.kin[child, 1] == row
            assert ((forest.boxes[child] - forest.boxes[row]) * [1, 1, -1, -1]).min() > -1e-6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("⿱木⿰木", "symbol 3: ⿰ needs 2 parts"),
        ("⿲木⿰木木", "symbol 1: ⿲ needs 3 parts"),
        ("⿰木木木", "symbol 4: 木 is left over"),
        ("⿰{12木", "symbol 2: '{'"),
        ("", "1 to 200 symbols"),
        ("⿾" * 5000 + "木", "has 5001"),
    ],
)
def test_a_malformed_description_is_refused_with_its_place(text, message):
    with pytest.raises(HomoglyphError, match=message):
        parse(text)


def test_running_text_holds_characters_and_descriptions():
    assert list(pieces("山⿰木⿱日{3}川 ⿰木\n林")) == ["山", "⿰木⿱日{3}", "川", "⿰木", "林"]


def test_fineness_and_regions(table_file):
    table = homoglyph.load_ids(table_file)
    assert [str(table.tree("森", each)) for each in ("written", "coarse")] == ["⿱木林", "⿱木⿰木木"]
    assert [str(table.tree("杜", each)) for each in ("coarse", "fine", "strokes")] == [
        "⿰木土",
        "⿰木⿱十一",
        "⿰⿻十𠆢⿱十一",
    ]
    assert [str(table.tree("弥", lang=lang)) for lang in ("zhs", "ja", "ko")] == ["⿰弓尔", "⿰弓尓", "⿰弓尔"]
    assert table.tree("与").components == ["{22}", "一"]
    assert str(table.tree("あ")) == "あ"


def test_tables_in_other_layouts_and_encodings(tmp_path):
    lines = ';; a comment\r\nU+5F25\t弥\t⿰弓尔[G]\t⿰弓尓[JT]\r\n\r\n\t"林" \tU+6797\t ⿰木木\t\r\n'
    (tmp_path / "ids.xz").write_bytes(lzma.compress(lines.encode("utf-16")))
    table = homoglyph.load_ids(tmp_path / "ids.xz")
    assert [str(table.tree(char, lang="ja")) for char in "弥林"] == ["⿰弓尓", "⿰木木"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("林\t⿰木木\n森\t⿱木\n", "line 2: ⿱木, symbol 1"),
        ("林\t⿰木森\n森\t⿱木林\n", "森 → 林 → 森"),
        ("森\t⿱木森\n", "described by itself"),
        ("森 ⿱木林\n", "line 1: expected a character, a tab"),
        ("# nothing\n", "no descriptions"),
        ("森\t⿰aa\n" + "".join(f"{chr(n)}\t⿰{chr(n + 1) * 2}\n" for n in range(97, 120)), "over 200 symbols"),
    ],
)
def test_faults_in_a_table(run, tmp_path, lines, message):
    (tmp_path / "ids.txt").write_text(lines, "utf-8")
    assert message in run("ids", "森", "--ids", tmp_path / "ids.txt", code=2).stderr


def test_look_up(run, table_file):
    table = homoglyph.load_ids(table_file)
    assert homoglyph.look_up("⿱木⿰木木", table) == homoglyph.look_up("⿱木林", table) == ["森"]
    assert homoglyph.look_up("⿰林彡", table) == ["彬"]
    assert homoglyph.look_up("⿰弓尓", table) == ["弥"]
    assert homoglyph.look_up("口木", table) == ["呆", "杏"]
    assert homoglyph.look_up("木木木", table) == ["森"]
    assert run("ids", "森呆", "--ids", table_file).stdout == "森\t⿱木⿰木木\n呆\t⿱口木\n"
    assert run("ids", "--containing", "土", "--ids", table_file).stdout == "土\t土\n杜\t⿰木土\n"
    assert "No character" in run("ids", "⿰口口", "--ids", table_file).stderr


def test_the_decomposition_code():
    assert decomposition_code(parse("⿱木⿰木木")) == pytest.approx({"木": 1.0, "⿱": 0.5, "⿰": 0.25}, abs=0.005)
    assert decomposition_code(parse("⿱口木")) != decomposition_code(parse("⿱木口"))


def test_the_real_table(shared_data):
    table = homoglyph.load_ids(shared_data / "ids" / "babelstone-IDS.TXT.xz")
    assert len(table.forms) == 97_680
    assert str(table.tree("森")) == "⿱木⿰木木"
    assert homoglyph.look_up("⿰氵⿰木目", table)[0] == "湘"
