import hashlib
import lzma
import zipfile

import pytest

from homoglyph.errors import HomoglyphError
from homoglyph_synth.names.sources import NameSource, sample_names


def names(lang, *files, count=100, **source):
    return set(sample_names(NameSource(files=files, **source), lang, count).names)


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return path


def place(number, name, alternates, country):
    return "\t".join([str(number), name, name, alternates, "0", "0", "P", "PPL", country, *[""] * 10]) + "\n"


PLACES = (
    place(1, "Tokyo", "Tokio,东京,東京,とうきょう,도쿄", "JP")
    + place(2, '"Odd', "関町", "JP")
    + place(3, "Guangzhou", "广州,廣州,広州", "CN")
)
ALTERNATES = "".join(
    f"{i}\t{number}\t{language}\t{name}\t\t\t\t\t\t\n"
    for i, (number, language, name) in enumerate(
        [
            (1, "ja", '"東京'),
            (1, "ja", "東京"),
            (1, "zh", "东京"),
            (1, "link", "都市"),
            (3, "ja", "広州"),
            (3, "zh", "廣州"),
            (3, "zh-CN", "广州"),
            (3, "nan", "广府"),
        ]
    )
)


def test_a_geonames_country_file_is_filtered_by_country_and_script(tmp_path):
    plain = tmp_path / "JP.txt"
    plain.write_text(PLACES, "utf-8")
    for file in (plain, zipped(tmp_path / "JP.zip", readme_txt="About this dump", JP_txt=PLACES)):
        assert names("ja", file, source="geonames") == {"東京", "とうきょう", "関町"}
    assert names("zhs", plain, source="geonames") == {"广州"}
    assert names("ko", plain, source="geonames", countries=()) == {"도쿄"}


def test_alternate_names_are_filtered_by_language_and_joined_for_country(tmp_path):
    places = zipped(tmp_path / "allCountries.zip", allCountries_txt=PLACES)
    members = {"alternateNamesV2_txt": ALTERNATES, "iso-languagecodes_txt": "ISO 639-3\tISO 639-2\n"}
    alternates = zipped(tmp_path / "alternateNamesV2.zip", **members)
    assert names("ja", alternates, source="geonames") == {"東京", "広州"}
    assert names("ja", alternates, places, source="geonames") == {"東京"}
    assert names("zhs", alternates, source="geonames") == {"东京", "广州"}
    assert names("zht", alternates, source="geonames") == {"廣州"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp950"])
def test_taiwans_registry_is_read_by_column_name(tmp_path, encoding):
    rows = [
        "統一編號,公司名稱,公司地址",
        *["00000007,山川企業有限公司,臺北市中正區"] * 2,
        "00000008,大和紡織股份有限公司,桃園市",
    ]
    (file := tmp_path / "firms.csv").write_text("\r\n".join(rows), encoding)
    assert names("zht", file, source="moea") == {"山川企業有限公司", "大和紡織股份有限公司"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_corporate_numbers_give_the_current_names_of_open_firms(tmp_path, encoding):
    def firm(name, changes=()):
        row = dict.fromkeys(range(30), "") | {0: "1", 1: "1000000000001", 6: f'"{name}"', 23: "1", 29: "0"}
        return ",".join((row | dict(changes)).values()) + "\r\n"

    text = firm("㈱髙野屋") + firm("閉店", {18: "2020-01-01"}) + firm("旧名", {23: "0"}) + firm("非表示", {29: "1"})
    text += firm("外＿字", {7: "00000001"}) + firm("山川,商店")
    file = zipped(tmp_path / "13_tokyo.zip", all_csv=text.encode(encoding), all_csv_asc="a signature")
    assert names("ja", file, source="nta") == {"㈱髙野屋", "山川,商店"}


def test_a_sample_depends_on_the_seed_but_not_on_order_repeats_or_compression(tmp_path):
    listed = [f"山{chr(0x4E00 + i)}村" for i in range(3000)]
    (plain := tmp_path / "a.txt").write_text("\n".join(listed), "utf-8")
    (packed := tmp_path / "b.txt.xz").write_bytes(lzma.compress(" \r\n\r\n".join(listed[::-1] * 2).encode("gb18030")))
    first = sample_names(NameSource(files=(plain,), credit="Our list"), "zhs", 50)
    assert first.names == sample_names(NameSource(files=(packed,)), "zhs", 3000).names[:50]
    assert first.names != sample_names(NameSource(files=(plain,)), "zhs", 50, seed=1).names
    assert (first.credit, first.files) == ("Our list", [("a.txt", hashlib.sha256(plain.read_bytes()).hexdigest())])


@pytest.mark.parametrize(
    ("name", "content", "source", "message"),
    [
        ("a.csv", "id,name\n1,山川\n", {}, "which column.*id, name"),
        ("a.txt", "서울\n부산\n", {}, "not written in ja"),
        ("a.txt", "\n\n", {}, "no ja names"),
        ("a.zip", "not a zip", {"source": "geonames"}, "damaged"),
        ("a.txt", "1\t山川\n", {"source": "geonames"}, "line 1"),
        ("a.csv", "1,山川\n", {"source": "nta"}, "30 columns"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, name, content, source, message):
    (file := tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(HomoglyphError, match=message) as raised:
        names("ja", file, **source)
    assert name in str(raised.value)
