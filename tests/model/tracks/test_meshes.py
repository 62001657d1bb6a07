"""Roads found in meshes, against the lines that the meshes were made from."""

import base64
import json

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.recipes.games import game_of
from tests.model.tracks import road_meshes as made
from tests.model.tracks.road_meshes import EIGHT, TURN, ground, hilly, swept, triangles

LINE = hilly(1)
ROAD = swept(LINE)


@pytest.fixture
def load(tmp_path):
    return lambda parts, **options: lc.load_track(
        made.write_obj(tmp_path / "level.obj", parts), **options
    )


def check(track, line=LINE, *, closed=True, width=10, within=0.4, warned=False):
    """The track runs along all of the line and no more, in the file's coordinates."""
    true = (shapely.LinearRing if closed else shapely.LineString)(line[:, ::2])
    found = shapely.points(track.frame.to_file(track.route.points))
    metres = track.frame.scale[0]
    assert track.closed == closed
    assert shapely.distance(found, true).max() < within
    assert track.length_m / metres == pytest.approx(true.length - width * (not closed), rel=0.015)
    assert track.route.median_width_m / metres == pytest.approx(width, rel=0.04)
    assert bool(track.warnings) == warned


@pytest.mark.parametrize(
    ("seed", "profile"), list(enumerate(["FLAT", "SLAB", "KERBED", "WALLED", "EMBANKED"]))
)
def test_the_road_is_the_deck_of_a_banked_and_hilly_profile(load, seed, profile):
    line = hilly(seed)
    bank = 0.3 * np.sin(np.linspace(0, 4 * np.pi, len(line)))
    check(load({"": swept(line, getattr(made, profile), bank=bank)}), line, within=0.5)


def shuffled(quads):
    random, faces = np.random.default_rng(0), triangles(quads)
    flipped = random.random(len(faces)) < 0.5
    faces[flipped] = faces[flipped, ::-1]
    return random.permutation(faces)


def tiles(overlap):
    """Numbered pieces that share no edge, each a little higher or lower than the last."""
    line = np.vstack([LINE, LINE[:1]])
    steps = np.diff(line, axis=0)
    steps *= overlap / np.linalg.norm(steps, axis=1, keepdims=True)
    quads = ROAD.copy()
    quads[9::10, :, 2:] += steps[9::10, None, None]
    return {
        f"o Piece.{n}": quads[n : n + 10] + np.array([0, n % 20 / 500, 0])
        for n in range(0, len(quads), 10)
    }


UNTIDY = {
    "inside out": {"": swept(LINE, made.SLAB)[:, :, ::-1]},
    "wound anyhow": {"": shuffled(swept(LINE, made.KERBED))},
    "tunnel": {"": swept(LINE, [(-5, 0), (5, 0), (5, 5), (2, 7), (-2, 7), (-5, 5), (-5, 0)])},
    "two-sided": {"": np.vstack([ROAD, ROAD[:, :, ::-1]])},
    "twice": {"o Road": ROAD, "o Road-collision": ROAD},
    "shaken": {"": ROAD + np.random.default_rng(0).normal(0, 0.002, ROAD.shape)},
    "cracks": tiles(-0.05),
    "overlaps": tiles(0.4),
    "lanes": {
        "o RoadLeft": swept(LINE, [(-5, 0), (-0.02, 0)]),
        "o RoadRight": swept(LINE[::-1], [(-5, 0), (0, 0)]),
    },
    "painted": {"o a": ROAD, "o b": swept(LINE, [(-0.1, 0.01), (0.1, 0.01)])[::2]},
    "on ground": {"": np.vstack([triangles(ground(-1)), triangles(ROAD)])},
    "by material": {
        "usemtl Grass": swept(LINE, [(5, 0), (11, 0)]),
        "usemtl road_kerb": swept(LINE, [(-6, 0), (-5, 0)]),
        "usemtl Asphalt": ROAD,
    },
    "with a bridge": {"o Road": ROAD[40:], "o Viaduct": ROAD[:40], "o Plane": ground()},
}


@pytest.mark.parametrize("name", UNTIDY)
def test_untidy_meshes_give_the_same_road(load, name):
    check(load(UNTIDY[name]))


def test_the_track_keeps_the_games_coordinates(load):
    track = load({"": ROAD * 100 + [5000, 0, 7000]}, scale=0.01, axes="x,-z")
    check(track, LINE * 100 + [5000, 0, 7000], width=1000, within=40)
    assert (game_of(track).scale, game_of(track).axes) == (0.01, "x,-z")


def test_z_may_be_up(load):
    track = load({"": swept(LINE, made.WALLED)[..., [0, 2, 1]]})
    check(track)
    assert game_of(track).axes == "x,y"


@pytest.mark.parametrize("way", [1, -1])
def test_it_is_driven_in_the_order_of_its_faces(load, way):
    track = load({"": swept(LINE[::way])})
    assert shapely.LinearRing(track.frame.to_file(track.route.points)).is_ccw == (way == 1)


@pytest.mark.parametrize("up", [1, -1])
def test_the_higher_pass_is_the_bridge(load, up):
    track = load({"": swept(EIGHT * [1, up, 1], made.WALLED)})
    check(track, EIGHT)
    assert track.route.levels_at(track.length_m * np.array([0.25, 0.75])).tolist() == [1, 0][::up]


@pytest.mark.parametrize("depth", [30, 55, 100])
def test_a_crossroads_is_driven_straight_over(load, depth):
    line = EIGHT * [1, 0, depth / 55]
    track = load({"": swept(line)})
    check(track, line, within=0.7)
    assert "crossroads" in " ".join(track.guesses)


def test_open_roads(load):
    check(load({"": swept(LINE[:250], made.SLAB, closed=False)}), LINE[:250], closed=False)
    straight = np.array([[0.0, 0, 0], [0, 0, 400]])
    check(load({"": swept(straight, closed=False)}), straight, closed=False)


def test_a_road_that_ends_in_a_yard_is_driven_once(load):
    scale = np.r_[np.ones(170), np.linspace(1, 2.4, 15), np.full(15, 2.4)]
    track = load({"": swept(LINE[:200] * [1, 0, 1], closed=False, scale=scale)})
    assert not track.closed
    assert -30 < track.length_m - shapely.LineString(LINE[:200, ::2]).length < 0


def test_ground_with_a_hole_is_no_circuit(load):
    ring = np.column_stack([100 * np.cos(TURN), 0 * TURN, 100 * np.sin(TURN)])
    with pytest.raises(lc.InputError, match="no long strip"):
        load({"": swept(ring, [(-45, 0), (45, 0)])})


def test_a_width_that_changes_is_followed(load):
    ring = np.column_stack([100 * np.cos(TURN), 0 * TURN, 100 * np.sin(TURN)])
    track = load({"": swept(ring, scale=1 + 0.4 * np.sin(2 * TURN))})
    x, z = track.frame.to_file(track.route.points).T
    assert track.route.widths_m == pytest.approx(10 + 4 * np.sin(2 * np.arctan2(z, x)), abs=0.3)


def test_square_corners_and_concave_faces_stay_on_the_mesh(load):
    half = np.array([[0, 0], [100, 0], [100, 60], [90, 60], [90, 10], [0, 10]]) - [50, 35]
    faces = np.insert(np.array([half, -half]), 1, 0, axis=2)
    track = load({"": faces})
    area = shapely.union_all(shapely.polygons([half, -half])).buffer(0.3)
    assert track.closed
    assert track.route.median_width_m == pytest.approx(10, abs=0.1)
    assert all(area.covers(shapely.LineString(track.frame.to_file(w.points))) for w in track.walls)


def test_two_roads_need_a_flag(load):
    other = hilly(2) + np.array([400, 0, 0])
    parts = {"o North": ROAD, "o South": swept(other)}
    with pytest.raises(lc.InputError, match=r"more than one.*North.*--pick.*--road"):
        load(parts)
    check(load(parts, pick="north"))
    check(load(parts, road=other[0, ::2].tolist()), other)
    with pytest.raises(lc.InputError, match=r'--pick "east".*"North", "South"'):
        load(parts, pick="east")


def test_a_verge_with_no_telling_name_is_not_taken_for_road(load):
    parts = {"usemtl M.1": ROAD, "usemtl M.2": swept(LINE, [(5, 0), (10, 0)])}
    with pytest.raises(lc.InputError, match=r"more than one.*M\.1.*--pick"):
        load(parts)
    check(load(parts, pick="M.1"))


def test_what_the_road_leaves_out_is_told(load):
    def spur(length):
        out = LINE[0] * [1, 0, 1] / np.linalg.norm(LINE[0, ::2])
        return triangles(swept(LINE[0] + np.outer([0, length], out), closed=False))

    track = load({"": np.vstack([triangles(ROAD), spur(60)])})
    check(track, warned=True, within=0.7)
    assert "leaves out" in track.warnings[0]
    forked = {"": np.vstack([triangles(ROAD), spur(400)])}
    with pytest.raises(lc.InputError, match=r"left over.*--road"):
        load(forked)
    check(load(forked, road=LINE[100, ::2].tolist()), warned=True, within=0.7)


def test_a_gap_is_not_joined_unasked(load):
    track = load({"": ROAD[2:]})
    assert not track.closed
    assert "--closed" in " ".join(track.guesses)
    check(load({"": ROAD[2:]}, closed=True))


@pytest.mark.parametrize("extra", [{}, {"o b": swept(LINE, [(5, 1), (5.4, 1)])}])
def test_ground_and_the_top_of_a_wall_are_no_road(load, extra):
    with pytest.raises(lc.InputError, match=r"no long strip.*--pick"):
        load({"o a": ground()} | extra)


def test_obj_as_other_programs_write_it(tmp_path):
    lines = ["# made by hand", "mtllib missing.mtl", "vt 0 0", "vn 0 1 0"]
    for quad in ROAD.reshape(-1, 4, 3):
        lines += [f"  v\t{x:e} {y} {z} 0.5 0.5 0.5" for x, y, z in quad]
        lines.append("f -4/1/1 -3/1/1 \\\r\n -2//1 -1 # a quad")
    (tmp_path / "level.obj").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    check(lc.load_track(tmp_path / "level.obj"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("v 0 0 0\nv 1,5 0 0\n", "line 2"),
        ("v 0 0 0\nf 1 1 0\n", "line 2"),
        ("v 0 0 0\nf 1 2 3\n", "beyond the 1"),
        ("v 0 0 0\nf -1 -1 -2\n", "beyond the 1"),
        ("f 1 2 3\n", "beyond the 0"),
        ("v 0 0 0\nl 1 1\n", "no faces"),
        ("v 0 0 0\nf 1 1 1\n", "no long strip"),
        ("v 0 0 1e999\nf 1 1 1\n", "not a number"),
    ],
)
def test_mistakes_in_obj_are_named(tmp_path, text, words):
    (tmp_path / "level.obj").write_text(text)
    with pytest.raises(lc.InputError, match=words):
        lc.load_track(tmp_path / "level.obj")


def test_nodes_place_and_mirror_their_meshes(tmp_path):
    turn = np.linspace(0, np.pi, 40)
    arc = np.column_stack([30 * np.cos(turn), 0 * turn, 20 * np.sin(turn)])
    pieces = {"Grass": swept(arc, [(2.5, 0), (6, 0)], closed=False)}
    pieces["M"] = swept(arc, np.array(made.SLAB) / 2, closed=False)
    nodes = [
        {"name": "Road", "children": [1, 2], "translation": [7, 1, 300], "scale": [2, 2, 2]}
        | {"rotation": [0, 0.5**0.5, 0, 0.5**0.5]},
        {"mesh": 0, "translation": [0, 0, -0.1]},
        {"mesh": 0, "matrix": np.diag([1, 1, -1, 1]).ravel().tolist()},
    ]
    path = made.write_glb(tmp_path / "level.glb", *made.gltf({"Half": pieces}, nodes))
    whole = np.vstack([arc, arc[::-1] * [1, 1, -1]])
    track = lc.load_track(path)
    check(track, 2 * whole[:, ::-1] + [7, 1, 300])
    assert (game_of(track).scale, game_of(track).axes) == (1, "x,-z")


def test_a_gltfs_data_is_in_it_or_in_its_folder(tmp_path):
    document, data = made.gltf({"Road": {"": ROAD}})
    path = tmp_path / "level" / "level.gltf"
    path.parent.mkdir()
    for file in (tmp_path / "outside.bin", path.with_name("road data.bin")):
        file.write_bytes(data)

    def load(uri):
        document["buffers"][0]["uri"] = uri
        path.write_text(json.dumps(document))
        return lc.load_track(path)

    check(load("road%20data.bin"))
    check(load("data:application/octet-stream;base64," + base64.b64encode(data).decode()))
    outside = tmp_path / "outside.bin"
    for uri in ("../outside.bin", "%2e%2e/outside.bin", str(outside), outside.as_uri(), "no.bin"):
        with pytest.raises(lc.InputError, match="not a file in its folder"):
            load(uri)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "packed with KHR_draco"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "not a tree"),
        ({"nodes": [{"mesh": 5}]}, "not a whole glTF"),
        ({"accessors": [{"count": 10**12, "type": "VEC3", "componentType": 5126}]}, "no data"),
        ({"nodes": [{"mesh": 0}] * 5000}, "limits"),
        ({"nodes": [{"mesh": 0, "scale": [1e300] * 3}]}, "not a number"),
        ({"nodes": [{}]}, "no faces"),
    ],
)
def test_mistakes_in_gltf_are_named(tmp_path, change, words):
    document, data = made.gltf({"Road": {"": ROAD}})
    with pytest.raises(lc.InputError, match=words):
        lc.load_track(made.write_glb(tmp_path / "level.glb", document | change, data))


def test_a_glb_that_is_cut_short_is_refused(tmp_path):
    path = made.write_glb(tmp_path / "level.glb", *made.gltf({"Road": {"": ROAD}}))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(lc.InputError, match="Export it again"):
        lc.load_track(path)
