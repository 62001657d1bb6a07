"""The Tracks room, through its commands."""

import ast
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

import lapcraft
from lapcraft import load_track
from lapcraft.apps.studio.studio import Studio
from lapcraft.apps.studio.wording import with_controls
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.options import TrackOptions
from tests.model.tracks import road_meshes

ROS_MAPS = Path(__file__).parents[4] / "shared/data/ros_maps"


class Editor:
    def __init__(self, studio):
        self.folder, self.room = studio.folder, studio.rooms["tracks"]
        self.ask = self.room.ask
        self.ask("undo")

    @property
    def drawing(self):
        return self.room.latest("drawing")

    def places(self, part):
        return [handle.at for handle in self.drawing.handles if handle.part == part]

    def problems(self, fault):
        return [problem for problem in self.drawing.problems if problem.fault == fault]

    def move(self, part, number, to, within=0, **rest):
        self.ask("move", grip={"part": part, "number": number, "within": within}, to=to, **rest)

    def draw(self, x, y):
        self.ask("stroke", points=np.column_stack([x, y]).tolist(), pixel_m=0.5)

    def track(self):
        return load_track(self.folder / self.ask("save"))

    def drop(self, files):
        uploads = []
        for name, data in files.items():
            path = self.room.library.new_path("uploads", Path(name).stem, Path(name).suffix)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
            uploads.append({"name": f"uploads/{path.name}", "original": name})
        self.ask("take", files=uploads)


@pytest.fixture
def editor(studio):
    return Editor(studio)


def off_route_m(track, places):
    return shapely.distance(shapely.LineString(track.route.path), shapely.points(places))


def ring_map(radius_px):
    image = Image.new("L", (200, 200), 0)
    for radius, grey in ((radius_px, 254), (radius_px - 20, 0)):
        ImageDraw.Draw(image).circle((100, 100), radius, grey)
    image.save(data := io.BytesIO(), "PNG")
    return {"my map.yaml": b"image: my map.png\nresolution: 0.1\n", "my map.png": data.getvalue()}


def test_the_road_passes_through_its_points_at_their_widths(editor):
    assert not editor.drawing.problems
    editor.move("point", 1, (430, 10))
    editor.move("width", 1, (430, 22))
    track = editor.track()
    assert off_route_m(track, editor.places("point")).max() < 1e-3
    walls = shapely.MultiLineString([wall.points for wall in track.walls])
    assert walls.distance(shapely.Point(430, 10)) == pytest.approx(12, abs=0.2)
    assert walls.distance(shapely.Point(60, 210)) == pytest.approx(8, abs=0.2)


def test_a_drag_is_undone_as_one_and_redone(editor):
    before = editor.places("point")
    for y in (30, 20, 10):
        editor.move("point", 1, (420, y), gesture="drag")
    editor.ask("undo")
    assert editor.places("point") == before
    assert not editor.drawing.can_undo
    editor.ask("redo")
    assert editor.places("point")[1] == (420, 10)
    editor.ask("new", kind="arena")
    editor.ask("undo")
    assert editor.places("point")[1] == (420, 10)


def test_a_shaky_loop_that_overshoots_becomes_a_clean_circuit(editor):
    turn = np.linspace(0, 2.1 * np.pi, 400)
    radius = 150 + np.random.default_rng(1).normal(0, 1, len(turn))
    editor.ask("new", kind="circuit")
    editor.draw(radius * np.cos(turn), radius * np.sin(turn))
    track = editor.track()
    assert track.closed
    assert not editor.drawing.problems
    assert np.abs(np.hypot(*track.route.points.T) - 150).max() < 5
    assert len(editor.places("point")) < 20


@pytest.mark.parametrize("way", [1, -1])
def test_a_stroke_from_road_to_road_redraws_that_stretch(editor, way):
    share = np.linspace(0, 1, 80)[::way]
    editor.draw(230 + 170 * share, 38 - 60 * np.sin(np.pi * share) ** 2)
    track = editor.track()
    near, old, far = off_route_m(track, [(315, -22), (315, 35), (210, 360)])
    assert near < 5
    assert old > 30
    assert far < 1e-3
    assert shapely.LinearRing(track.route.points).is_simple


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("off_px", [25, 50])
def test_a_redraw_that_just_misses_the_road_is_joined_to_it(editor, way, off_px):
    share = np.linspace(0, 1, 80)[::way]
    editor.draw(230 + 170 * share, 35 - 60 * np.sin(np.pi * share) ** 2 - (8 + off_px / 2) * share)
    track = editor.track()
    assert track.closed
    assert not editor.drawing.problems
    assert off_route_m(track, [(520, 110), (210, 360), (50, 80)]).max() < 1e-3
    assert off_route_m(track, [(315, 35)]) > 30


def test_a_long_hairpin_is_no_loop(editor):
    share = np.linspace(0, 1, 200)
    editor.draw(315 - 35 * np.cos(np.pi * share), 35 - 300 * np.sin(np.pi * share))
    assert off_route_m(editor.track(), [(315, -260), (210, 360)]).max() < 10


@pytest.mark.parametrize("start", [(230, 38), (230, -150)])
def test_a_line_that_leads_nowhere_replaces_nothing(editor, start):
    with pytest.raises(InputError, match="begin and end the line on the road"):
        editor.draw(*np.linspace(start, (400, -200)).T)
    assert not editor.drawing.can_undo


def test_a_line_from_an_end_of_an_open_road_carries_it_on(editor):
    editor.ask("new", kind="circuit")
    editor.draw([0, 300], [0, 0])
    editor.draw([305, 600], [5, 100])
    editor.draw([-300, -5], [100, 5])
    points = editor.track().route.points
    np.testing.assert_allclose(points[[0, -1]], [(-300, 100), (600, 100)], atol=12)
    assert (np.diff(points[:, 0]) > 0).all()


def test_narrow_tight_and_crossing_places_are_marked(editor):
    editor.ask("widen", width_m=3, grip={"part": "point", "number": 1})
    assert [problem.at for problem in editor.problems("narrow")] == [(420, 40)]
    editor.move("point", 6, (250, 900))
    (tight,) = editor.problems("tight")
    assert tight.at == pytest.approx((250, 900), abs=10)

    turn = np.linspace(0, 2 * np.pi, 300)
    editor.draw(200 * np.cos(turn), 90 * np.sin(2 * turn))
    (crossing,) = editor.problems("crossing")
    assert crossing.at == pytest.approx((0, 0), abs=6)
    assert editor.track().route.levels.any()
    editor.ask("set_crossing", crossing="flat")
    assert "no bridge" in editor.problems("crossing")[0].text
    assert not editor.track().route.levels.any()


def test_an_arenas_route_goes_round_a_new_wall(editor):
    editor.ask("new", kind="arena")
    assert not editor.drawing.problems
    editor.draw([120, 120], [110, 130])
    track = editor.track()
    route = shapely.LineString(track.route.path)
    assert route.distance(shapely.LineString([(120, 110), (120, 130)])) > 5
    assert shapely.Polygon(track.route.points).contains(shapely.box(40, 40, 200, 110))
    assert not track.warnings


def test_an_arenas_route_takes_a_narrower_lane(editor):
    stored = Path(__file__).parents[2] / "model/tracks/cases/arena_turns_back.json"
    before = load_track(stored)
    assert shapely.LinearRing(before.route.points).is_simple and not before.warnings
    assert before.waypoints.tolist() == json.loads(stored.read_text())["waypoints"]
    (editor.folder / "arena.json").write_bytes(stored.read_bytes())
    editor.room.library.refresh()
    editor.ask("edit", track="arena.json")
    assert not editor.drawing.problems
    route = editor.track().route
    assert shapely.LinearRing(route.points).is_simple
    assert shapely.Polygon(route.points).contains(shapely.Polygon(before.walls[1].points))


def test_a_route_that_turns_back_is_marked(editor):
    editor.ask("new", kind="arena")
    for _ in range(2):
        editor.ask("remove", grip={"part": "waypoint", "number": 2})
    assert any(each.at == pytest.approx((215, 125), abs=20) for each in editor.problems("tight"))


def test_walls_are_clicked_out_and_shut(editor):
    editor.ask("new", kind="arena")
    grip = None
    for at in [(100, 60), (140, 60), (120, 90), (100.5, 60)]:
        grip = editor.ask("add", part="wall", at=at, pixel_m=0.2, after=grip)
    assert editor.track().walls[2].points.tolist() == [[100, 60], [140, 60], [120, 90], [100, 60]]
    editor.ask("remove", grip=grip, whole_wall=True)
    editor.ask("add", part="corner", at=(120, 1), pixel_m=0.2)
    hall, _ = editor.track().walls
    assert hall.points[:3].tolist() == [[0, 0], [120, 1], [240, 0]]


def test_a_corner_dragged_onto_its_neighbour_merges_with_it(editor):
    editor.ask("new", kind="arena")
    editor.move("corner", 1, (200, 40), within=2)
    assert editor.track().walls[1].points.tolist() == [[40, 40], [200, 40], [40, 110], [40, 40]]


def test_a_waypoint_on_the_way_takes_its_turn(editor):
    editor.ask("new", kind="arena")
    editor.ask("add", part="waypoint", at=(120, 130))
    assert editor.track().waypoints[2].tolist() == [120, 130]
    editor.ask("add", part="start", at=(100, 130))
    assert np.cos(editor.track().starts[1].heading_rad) < -0.95


def test_waypoints_change_places(editor):
    editor.ask("new", kind="arena")
    a, b, c, d = editor.places("waypoint")
    grip = {"part": "waypoint", "number": 2}
    for _ in range(2):
        grip = editor.ask("reorder", grip=grip, by=-1)
    with pytest.raises(InputError, match="any earlier"):
        editor.ask("reorder", grip=grip, by=-1)
    np.testing.assert_array_equal(editor.track().waypoints, [c, a, b, d])


@pytest.mark.parametrize(
    ("part", "to", "fault", "words"),
    [
        ("waypoint", (120, 75), "unreachable", "Waypoint 1 cannot be reached"),
        ("start", (120, 39.5), "start", "Start 1 is in a wall"),
        ("start", (120, 75), "start", "Start 1 is walled off"),
    ],
)
def test_an_arena_that_cannot_be_driven_is_marked_and_not_saved(editor, part, to, fault, words):
    editor.ask("new", kind="arena")
    editor.move(part, 0, to)
    assert [problem.at for problem in editor.problems(fault)] == [to]
    with pytest.raises(InputError, match=words):
        editor.ask("save")


@pytest.mark.parametrize("kind", ["circuit", "arena"])
def test_a_saved_track_opens_with_the_same_handles(editor, kind):
    if kind == "arena":
        editor.ask("new", kind=kind)
    handles, name = editor.drawing.handles, editor.ask("save")
    assert editor.ask("save") == name
    editor.ask("new", kind="circuit")
    editor.ask("edit", track=name)
    assert editor.drawing.handles == handles


@pytest.mark.parametrize("name", ["flyover", "hillclimb", "arena-7", "town"])
def test_a_built_in_track_opens_as_it_is(editor, name):
    editor.ask("edit", track=name)
    original, edited = load_track(name), editor.track()
    assert off_route_m(original, edited.route.points).max() < 0.1 * original.width_max_m
    assert edited.length_m == pytest.approx(original.length_m, rel=0.01)
    assert (edited.closed, edited.obstacles) == (original.closed, original.obstacles)


def test_a_generated_circuit_has_the_length_asked_for(editor):
    editor.ask("generate", seed=3, length_m=1500)
    assert editor.track().length_m == pytest.approx(1500, rel=0.01)


def test_guesses_are_shown_and_corrected(editor):
    turn = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    rows = "\n".join(f"{200 * np.cos(each):.2f},{200 * np.sin(each):.2f}" for each in turn)
    editor.drop({"ring.csv": f"x,y\n{rows}".encode()})
    (guess,) = editor.drawing.file.guesses
    assert guess.options == ["width_m"]
    assert "--" not in guess.text
    editor.ask("correct", option="width_m", value="20")
    editor.ask("correct", option="scale", value="2")
    editor.ask("point_out", option="start", at=(0, 410))
    track = editor.track()
    assert not editor.drawing.file.guesses
    assert track.width_max_m == 20
    assert track.starts[0][:2] == pytest.approx((0, 400), abs=15)
    with pytest.raises(InputError, match="plain number"):
        editor.ask("correct", option="width_m", value="wide")
    editor.ask("correct", option="width_m")
    assert editor.track().width_max_m == 12


def test_a_mesh_with_two_roads_opens_once_one_is_picked(editor, tmp_path):
    line = road_meshes.hilly(1)
    roads = {"North": {"": road_meshes.swept(line)}, "South": {"": road_meshes.swept(line + 400)}}
    level = road_meshes.write_glb(tmp_path / "level.glb", *road_meshes.gltf(roads))
    editor.drop({"level.glb": level.read_bytes()})
    assert "North" in editor.drawing.problems[0].text
    editor.ask("correct", option="pick", value="South")
    track = editor.track()
    assert track.frame.to_file(track.route.points).mean(axis=0) == pytest.approx(400, abs=30)


def test_no_message_of_a_reader_names_a_flag_or_a_command_once_reworded():
    package = Path(lapcraft.__file__).parent / "model/tracks"
    texts = [
        node.value
        for path in package.rglob("*.py")
        if path.parent.name != "ideal"  # The racing line, which this view does not draw.
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    typed = re.compile(r'--[a-z]|"lapcraft track convert')
    assert len([text for text in texts if typed.search(text)]) > 50
    assert [text for text in texts if typed.search(with_controls(text))] == []


def test_a_refused_correction_names_its_control(editor):
    editor.drop(ring_map(90))
    with pytest.raises(InputError, match=r"which “Width” cannot change.* with “Scale” or “Length”"):
        editor.ask("correct", option="width_m", value="3")
    with pytest.raises(InputError, match=r"^“Length”: got 'far'"):
        editor.ask("correct", option="length_m", value="far")


def test_patches_and_open_edges_are_edited_saved_and_opened_again(editor):
    editor.ask("set_off_road", surface={"grip": 0.5})
    first, second = (editor.ask("add_patch", at=at) for at in ((300, 40), (480, 200)))
    editor.ask("set_patch", grip=second, surface={"boost_mps2": 9})
    editor.move("patch", 1, (400, 50))
    editor.move("vertex", 1, (420, 62), within=2)
    editor.move("vertex", 1, (420, 50), within=0)  # This would cross the far side.
    editor.ask("remove", grip=editor.ask("add_patch_corner", grip=second))
    editor.ask("remove", grip=first)
    track = editor.track()
    (patch,) = track.patches
    assert (track.off_road.grip, patch.figures) == (0.5, (1, 0, 9))
    assert patch.outline == pytest.approx(np.array([(392, 42), (408, 42), (420, 62), (392, 58)]))
    with pytest.raises(InputError, match="no longer on the drawing"):
        editor.ask("remove", grip=second)

    name = editor.ask("save")
    editor.ask("new", kind="arena")
    assert not editor.drawing.off_road and not editor.drawing.patches
    editor.ask("edit", track=name)
    editor.ask("convert", kind="arena")
    assert (editor.track().patches, editor.track().off_road) == (track.patches, track.off_road)


def test_a_patch_drawn_on_a_file_keeps_its_place_when_the_scale_is_corrected(editor):
    editor.drop({"ring.csv": b"x,y\n0,0\n200,0\n260,100\n200,200\n0,200\n-60,100\n"})
    editor.ask("add_patch", at=(100, 200))
    editor.ask("correct", option="scale", value="2")
    assert editor.places("patch") == [(200, 400)]


def test_the_page_has_a_control_for_every_option():
    page = Path(__file__).parents[3] / "src/lapcraft/apps/studio/page/tracks/guesses.js"
    assert all(f"  {name}: {{" in page.read_text() for name in TrackOptions.model_fields)


@pytest.mark.parametrize("order", [1, -1])
def test_a_map_finds_its_own_picture_whether_dropped_with_it_or_not(editor, order):
    editor.drop(ring_map(90))
    assert editor.track().length_m == pytest.approx(2 * np.pi * 8, rel=0.03)
    for name, data in list(ring_map(60).items())[::order]:
        editor.drop({name: data})
    assert editor.track().length_m == pytest.approx(2 * np.pi * 5, rel=0.03)


def test_tilesets_and_boundaries_are_dropped_with_their_maps(editor):
    cells = ",".join(map(str, np.pad(np.pad(np.ones((8, 8), int), 2), 1, constant_values=1).flat))
    tile = b'<tileset><tile id="0"><objectgroup><object width="4" height="4"/></objectgroup></tile>'
    level = (
        '<map tilewidth="4" tileheight="4"><tileset firstgid="1" source="../sets/my set.tsx"/>'
        f'<layer width="14" height="14"><data encoding="csv">{cells}</data></layer></map>'
    )
    editor.drop({"my set.tsx": tile + b"</tileset>", "level.tmx": level.encode()})
    assert editor.track().length_m == pytest.approx(4 * 40, rel=0.08)
    cones = [r * np.exp(2j * np.pi * n / 40) for r in (22, 18) for n in range(40)]
    places = "\n".join(f"{n}: [{cone.real}, {cone.imag}]" for n, cone in enumerate(cones))
    sides = f"left: {[*range(40)]}\nright: {[*range(40, 80)]}"
    editor.drop({"boundaries_1.yaml": sides.encode(), "cone_map_1.yaml": places.encode()})
    assert editor.track().length_m == pytest.approx(2 * np.pi * 20, rel=0.01)
    assert not shapely.LinearRing(editor.track().route.points).is_ccw


@pytest.mark.skipif(not ROS_MAPS.is_dir(), reason="needs the real maps")
def test_a_real_map_is_read_and_its_walls_can_be_edited(editor):
    editor.drop({name: (ROS_MAPS / name).read_bytes() for name in ("berlin.png", "berlin.yaml")})
    length_m = load_track(ROS_MAPS / "berlin.yaml").length_m
    assert editor.drawing.figures.length_m == length_m
    editor.ask("convert", kind="arena")
    editor.move("waypoint", 0, editor.places("waypoint")[0])
    assert editor.track().length_m == pytest.approx(length_m, rel=0.1)


def test_a_bad_file_is_explained_and_undone(editor):
    editor.drop({"broken.json": b'{"walls": [[1, 2'})
    (problem,) = editor.drawing.problems
    assert problem.text.startswith("uploads/broken.json, line 1, column 17: not valid JSON")
    editor.ask("undo")
    assert editor.drawing.kind == "circuit"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("move", {"grip": {"part": "point", "number": 99}, "to": (0, 0)}),
        ("move", {"grip": {"part": "point", "number": 0}, "to": (float("nan"), 0)}),
        ("add", {"part": "waypoint", "at": (0, 0)}),
        ("stroke", {"points": [(1, 1), (1, 1)]}),
        ("correct", {"option": "scale", "value": "2"}),
        ("rename", {"name": " "}),
    ],
)
def test_an_edit_that_makes_no_sense_changes_nothing(editor, name, arguments):
    with pytest.raises(InputError):
        editor.ask(name, **arguments)
    assert not editor.drawing.can_undo


def test_unsaved_edits_are_saved_when_the_studio_stops(tmp_path):
    with Studio(tmp_path) as studio:
        Editor(studio).move("point", 0, (200, 30))
    saved = json.loads((tmp_path / "tracks/My-circuit.json").read_text())
    assert saved["route"]["points"][0] == [200, 30]


def kept(folder):
    return sorted(path.name for path in folder.glob("tracks/[!.]*"))


def test_a_drawing_and_a_correction_outlive_the_next_track_and_the_studio(tmp_path, caplog):
    turn = np.linspace(0, 2 * np.pi, 100)
    with Studio(tmp_path) as studio:
        editor = Editor(studio)
        editor.move("point", 0, (200, 30))
        editor.draw(150 * np.cos(turn), 150 * np.sin(turn))
        editor.ask("edit", track="oval")
        editor.drop(ring_map(90))
        assert kept(tmp_path) == ["My-circuit-2.json", "My-circuit.json"]
        for scale in ("0.3", "0.2"):
            editor.ask("correct", option="scale", value=scale)
    moved, drawn, corrected = (
        load_track(tmp_path / f"tracks/{name}.json")
        for name in ("My-circuit", "My-circuit-2", "my-map")
    )
    assert moved.route.points[0].tolist() == [200, 30]
    assert [drawn.length_m, corrected.length_m] == pytest.approx(
        [300 * np.pi, 32 * np.pi], rel=0.03
    )
    assert len(kept(tmp_path)) == 3
    assert "Saved your corrected track as tracks/my-map.json." in caplog.text


@pytest.mark.parametrize("track", ["town", "oval"])
def test_a_drawing_that_cannot_be_driven_is_kept_until_it_is_finished(tmp_path, track):
    with Studio(tmp_path) as studio:
        editor = Editor(studio)
        editor.ask("edit", track=track)
        if track == "town":
            editor.move("waypoint", 0, editor.places("corner")[0])
        while not any(problem.fatal for problem in editor.drawing.problems):
            editor.ask("remove", grip={"part": "point", "number": 0})
        left = editor.drawing
    with Studio(tmp_path) as studio:
        editor = Editor(studio)
        (name,) = editor.room.latest("unfinished")
        editor.ask("resume", drawing=name)
        assert (editor.drawing.handles, editor.drawing.name) == (left.handles, left.name)
        editor.ask("undo")
        editor.ask("redo")
        assert editor.room.latest("unfinished") == [name]
        original = load_track(track)
        if track == "town":
            editor.move("waypoint", 0, tuple(original.route.points[9]))
        else:
            editor.ask("add", part="point", at=(0, 500))
        assert len(editor.track().paths) == len(original.paths)
    assert kept(tmp_path) == [f"{track}.json"]
