import pytest

from homoglyph import HomoglyphError
from homoglyph.formats.text import decode, parse_json, read_text, split_lines


def test_a_name_saved_by_japanese_excel_is_read_intact(tmp_path):
    (path := tmp_path / "name.txt").write_bytes("㈱髙野屋".encode("cp932"))
    assert read_text(path) == "㈱髙野屋"


@pytest.mark.parametrize("word", ["山川", "溪山", "联通", "蓼皋", "北京"])
def test_two_characters_in_gbk_are_refused_with_a_pointer_to_the_option(word):
    with pytest.raises(HomoglyphError, match=r"names\.txt.*--encoding"):
        decode(word.encode("gbk"), "names.txt")
    assert decode(word.encode("gbk"), "names.txt", "gbk") == word


@pytest.mark.parametrize("text", ["", "plain", "山", "Kyūshū 32°", "Лада", "name\0\n山川"])
def test_utf8_is_never_doubted(text):
    assert decode(text.encode(), "file") == text


@pytest.mark.parametrize("names", ["南薫町\n東由利宿\n畦別当町\n遠田", "岱明町高道\n庄林\n美留和\n嵐山山田町"])
def test_a_short_list_in_euc_jp_is_never_taken_for_chinese(names):
    try:
        assert decode(names.encode("euc_jp"), "file") == names
    except HomoglyphError as error:
        assert "euc_jp" in str(error)


def test_big5_is_read_as_windows_writes_it():
    text = "台灣‧大同股份有限公司～臺北市中山區"
    assert decode(text.encode("cp950"), "file") == text


def test_xml_is_read_in_the_encoding_that_it_declares():
    text = '<?xml version="1.0" encoding="Shift_JIS"?><a>髙</a>'
    assert decode(text.encode("cp932"), "file") == decode(text.encode(), "file") == text


def test_a_wrong_or_unknown_encoding_is_named():
    with pytest.raises(HomoglyphError, match="file, line 2: not utf-8"):
        decode("a\n山川".encode("gbk"), "file", "utf-8")
    with pytest.raises(HomoglyphError, match="'klingon' is not an encoding"):
        decode(b"a", "file", "klingon")


def test_only_line_ends_end_a_line():
    assert split_lines("a\r\nb\rc\nd\u2028e\x0cf") == ["a", "b", "c", "d\u2028e\x0cf"]


def test_bad_json_names_its_place():
    with pytest.raises(HomoglyphError, match=r"file, line 6, column 3: .* near '\[1,"):
        parse_json("[1,\n2 3]", "file", first_line=5)
