"""A user's text is read as it was typed, and any guess at its encoding is said."""

import json

import pytest

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json, read_text
from lapcraft.io.toml_files import read_toml
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.pictures.map_file import read_map_file
from lapcraft.model.tracks.readers.safe_xml import read_xml

WESTERN = ["°", "é", "angle (°)", "m/s²", "5 €", "Größe", "Estação", "«\xa0été\xa0»", "“Spaß“ – µs"]
OTHER_CODE_PAGES = [
    ("Полигон", "cp1251"),
    ("руль", "cp1251"),
    ("鈴鹿", "shift_jis"),
    ("コース", "shift_jis"),
    ("速度", "shift_jis"),
    ("赛道", "gbk"),
    ("속도", "cp949"),
    ("πίστα", "cp1253"),
]
ANY_SCRIPT = [*WESTERN, *(words for words, _ in OTHER_CODE_PAGES), "🏁", "→ ±°²", "Ã©", "Győr"]
SHAPES = {
    "alone": "{}",
    "short": "# track\n# {}\nx,y\n0,0\n5,1\n",
    "long": "x,y\n{}\n" + "102.5,-33.25\n" * 5000,
    "punctuation": '{{"a":[[],[]],\n"{}":{{}}}}',
}


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="mine.txt"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return saved


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_unicode_and_western_windows_text_reads_as_typed(saved, shape, encoding):
    for words in WESTERN if encoding == "cp1252" else ANY_SCRIPT:
        text = SHAPES[shape].format(words)
        assert read_text(saved(text.replace("\n", "\r\n").encode(encoding))) == text


def test_utf16_may_have_either_byte_order(saved):
    for encoding in ("utf-16-le", "utf-16-be"):
        assert read_text(saved("\ufeffx,é\n".encode(encoding))) == "x,é\n"


def test_every_real_text_file_reads_as_utf8(data):
    kinds = (".csv", ".txt", ".yaml", ".geojson", ".md")
    paths = [path for path in data.rglob("*") if path.suffix in kinds]
    assert len(paths) > 50
    for path in paths:
        assert read_text(path) == path.read_text(encoding="utf-8-sig"), path


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("words", "encoding"), OTHER_CODE_PAGES)
def test_other_code_pages_read_as_typed(saved, shape, words, encoding):
    text = SHAPES[shape].format(words)
    assert read_text(saved(text.encode(encoding))) == text


@pytest.mark.parametrize(("words", "encoding"), [("Сочи", "cp1251"), ("鈴鹿", "shift_jis")])
def test_a_track_in_a_code_page_loads_and_the_guess_is_said_once(saved, caplog, words, encoding):
    route = [[0, 0], [300, 0], [300, 200], [0, 200]]
    dump = json.dumps({"route": route, "name": words}, ensure_ascii=False, indent=0)
    load_track(saved(dump.encode(encoding), "mine.json"))
    (said,) = caplog.messages
    assert "mine.json, line 20: is not UTF-8; guessed" in said


@pytest.mark.parametrize("stray", [b"\xb0", b"\xe9", b"\x81", b"\xff"])
@pytest.mark.parametrize("words", ["Nürburgring", "20 °C", "Győr", "Δt", "Сочи", "鈴鹿", "\ufeffx"])
def test_utf8_with_a_stray_byte_keeps_its_other_letters(saved, caplog, words, stray):
    text = read_text(saved(f"{words}\r\n1,2\r\n3,".encode() + stray + b"\r\n5,6\r\n"))
    assert text == words.removeprefix("\ufeff") + "\n1,2\n3,\ufffd\n5,6\n"
    assert "mine.txt, line 3: has a byte that is not UTF-8" in caplog.text


def test_ascii_with_any_one_stray_byte_keeps_the_rest(saved):
    for stray in range(128, 256):
        text = read_text(saved(b"# a%cb\n1,2\n" % stray))
        assert (text[:3], text[4:]) == ("# a", "b\n1,2\n")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_mark_if_it_begins_with_a_latin_letter(saved, encoding):
    assert read_text(saved("x,é,鈴鹿\n1,2,3\n".encode(encoding))) == "x,é,鈴鹿\n1,2,3\n"
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(saved("鈴鹿,y\n1,2\n".encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_toml_json_and_yaml_keep_their_words(saved, encoding):
    name = {"name": "café"}
    assert read_toml(saved('name = "café"'.encode(encoding))) == name
    assert read_json(saved(json.dumps(name, ensure_ascii=False).encode(encoding))) == name
    picture = saved(b"P5", "café.pgm")
    found = read_map_file(saved("image: café.pgm\nresolution: 0.05".encode(encoding)))
    assert (found.image, found.guesses) == (picture, ())


def xml(words, declared):
    return f'<?xml version="1.0" encoding="{declared}"?>\n<gpx><name>{words}</name></gpx>'


@pytest.mark.parametrize(
    ("words", "declared", "encoding"),
    [
        ("Сочи", "windows-1251", "cp1251"),
        ("鈴鹿", "Shift_JIS", "shift_jis"),
        ("上海", "GB2312", "gb2312"),
        ("Győr", "ISO-8859-2", "iso8859-2"),
        ("é", "UTF-8", "utf-8-sig"),
        ("é", "UTF-16", "utf-16-le"),
        ("é", "UTF-8", "utf-16"),
    ],
)
def test_xml_is_read_by_its_mark_or_its_declaration(saved, words, declared, encoding):
    root = read_xml(saved(xml(words, declared).encode(encoding)), "gpx", 1000)
    assert root.findtext("name") == words


@pytest.mark.parametrize(("declared", "line"), [("UTF-8", 4), ("no-such", 3)])
def test_xml_that_is_not_as_it_declares_is_refused(saved, declared, line):
    with pytest.raises(InputError, match=f"line {line}: not valid XML .*encoding"):
        load_track(saved(b"\n\n" + xml("é", declared).encode("cp1252"), "mine.gpx"))
