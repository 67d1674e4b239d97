import pytest

from homoglyph import HomoglyphError
from homoglyph.formats.text import decode, parse_json, read_text, split_lines

PLACES = {
    "cp932": "㈱髙野屋\n札幌市中央区\n青森県八戸市\n仙台市青葉区\nつくば市\n",
    "euc_jp": "南薫町\n東由利宿\n畦別当町\n岱明町高道\n美留和\n嵐山山田町\n",
    "iso2022_jp": "札幌市中央区\n",
    "gbk": "北京市朝阳区\n上海市浦东新区\n广州市天河区\n朱镕基\n",
    "cp950": "臺北市中山區\n高雄市鼓山區\n新竹縣竹北市\n",
    "cp949": "똠방상사\n서울특별시 종로구\n부산광역시 해운대구\n",
    "utf-16": "𠮷田\n",
    "utf-32": "𠮷田\n",
}


@pytest.mark.parametrize("encoding", PLACES)
def test_a_legacy_file_is_read_and_said_to_be_one(tmp_path, caplog, encoding):
    (path := tmp_path / "names.txt").write_bytes(PLACES[encoding].encode(encoding))
    assert read_text(path) == PLACES[encoding]
    assert f"Read {path} as " in caplog.text


def test_legacy_text_far_down_a_file():
    text = "名\n" + "12345,Yamakawa Shoten\n" * 60_000 + PLACES["cp932"]
    assert decode(text.encode("cp932"), "file") == text


@pytest.mark.parametrize("encoding", [None, "cp932", "GBK", "utf-16"])
@pytest.mark.parametrize("text", ["", "plain", "山", "······ 12", "Conceição", "Kyūshū 32°", "Лада", "name\n山川\0"])
def test_utf8_is_never_doubted(caplog, text, encoding):
    assert decode(text.encode(), "file", encoding) == decode(text.encode("utf-8-sig"), "file", encoding) == text
    assert not caplog.text


@pytest.mark.parametrize("encoding", [None, "gbk"])
@pytest.mark.parametrize("text", PLACES.values())
def test_utf8_that_is_cut_short_is_refused(text, encoding):
    data = text.encode()
    for end in (end for end, byte in enumerate(data) if 0x80 <= byte < 0xC0):
        with pytest.raises(HomoglyphError, match=r"file, line \d: the file is cut in the middle of a character"):
            decode(data[:end], "file", encoding)


@pytest.mark.parametrize(
    ("text", "codec", "name"),
    [
        ("㈱髙野屋", "cp932", "Shift-JIS"),
        ("㈱髙野屋", "cp932", "sjis"),
        ("똠", "cp949", "EUC-KR"),
        ("朱镕基", "gbk", "GB2312"),
        ("恒€", "cp950", "Big5"),
        ("①山", "euc_jis_2004", "EUC-JP"),
        ("Conceição", "cp1252", "windows-1252"),
        ("name\nやま", "utf-16-le", "UTF-16LE"),
    ],
)
def test_everyday_names_mean_what_windows_means(text, codec, name):
    assert decode(text.encode(codec), "file", name) == text


@pytest.mark.parametrize("text", ["plain", "name\nやま", "name\n山川商店", *PLACES.values()])
@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16_with_no_mark_must_be_named(text, codec):
    with pytest.raises(HomoglyphError, match=r"names\.txt.*--encoding"):
        decode(text.encode(codec), "names.txt")


def test_big5_is_read_as_windows_writes_it():
    text = "台灣‧大同股份有限公司～臺北市中山區"
    assert decode(text.encode("cp950"), "file") == text


def test_a_wrong_or_unknown_encoding_is_named():
    with pytest.raises(HomoglyphError, match="file, line 2: the file is not utf-8"):
        decode("a\n北京\n".encode("gbk"), "file", "utf-8")
    with pytest.raises(HomoglyphError, match="'klingon' is not an encoding"):
        decode(b"a", "file", "klingon")


def test_only_line_ends_end_a_line():
    assert split_lines("a\r\nb\rc\nd\u2028e\x0cf") == ["a", "b", "c", "d\u2028e\x0cf"]


def test_bad_json_names_its_place():
    with pytest.raises(HomoglyphError, match=r"file, line 6, column 3: .* near '\[1,"):
        parse_json("[1,\n2 3]", "file", first_line=5)
