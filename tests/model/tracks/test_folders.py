"""Which of a folder's files are tracks."""

import pytest

from lapcraft.model.tracks.folders import track_files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("picture", ["map.pgm", "floor.png", "Süd halle.jpg", "Bob's #2.png"])
def test_a_map_and_its_picture_are_one_track(tmp_path, picture, encoding):
    (tmp_path / "map.yaml").write_text(f'image: "maps/{picture}"\nresolution: 0.05\n', encoding)
    for name in (picture, "map.csv", "other.png", "README.txt"):
        (tmp_path / name).write_bytes(b"x")
    assert [path.name for path in track_files(tmp_path)] == ["map.csv", "map.yaml", "other.png"]


@pytest.mark.parametrize("named", ["a" * 900 + ".png", "[" * 900, "[a.png]", '"a\\0.png"', '"a'])
def test_a_map_that_names_no_possible_picture_is_left_to_its_reader(tmp_path, named):
    (tmp_path / "map.yaml").write_text(f"image: {named}\n")
    assert track_files(tmp_path) == [tmp_path / "map.yaml"]
