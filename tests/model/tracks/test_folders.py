"""Which of a folder's files are tracks."""

import pytest

from lapcraft.model.tracks.folders import track_files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("picture", ["map.pgm", "floor.png", "Süd halle.jpg"])
def test_a_map_and_its_picture_are_one_track(tmp_path, picture, encoding):
    (tmp_path / "map.yaml").write_text(f'image: "maps/{picture}"\nresolution: 0.05\n', encoding)
    for name in (picture, "map.csv", "other.png", "README.txt"):
        (tmp_path / name).write_bytes(b"x")
    assert [path.name for path in track_files(tmp_path)] == ["map.csv", "map.yaml", "other.png"]


def test_a_picture_whose_name_is_too_long_is_no_crash(tmp_path):
    (tmp_path / "map.yaml").write_text(f"image: {'a' * 900}.png\n")
    assert track_files(tmp_path) == [tmp_path / "map.yaml"]
