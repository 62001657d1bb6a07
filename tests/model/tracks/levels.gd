extends SceneTree
## Saves levels as Godot does, and writes in baked.json where Godot says that their paths run.

var baked := {}


func _initialize() -> void:
	await process_frame
	flat_path()
	await swept("hills", hills(), [[-5, -0.5], [-5, 0], [5, 0], [5, -0.5]], true)
	await swept("offset", hills(), [[0, -1], [0, 0], [8, 0], [8, -1]], true)
	await swept("banked", hills(0.3), [[-9, -2], [-5, 0], [5, 0], [9, -2]], true)
	var trough := [[-6, -1], [-6, 1], [-5, 1], [-5, 0], [5, 0], [5, 1], [6, 1], [6, -1]]
	await swept("eight", eight(), trough, true)
	await swept("open", hills(), trough, false)
	FileAccess.open("res://baked.json", FileAccess.WRITE).store_string(JSON.stringify(baked))
	quit()


func add(parent: Node, node: Node, title: String) -> Node:
	node.name = title
	parent.add_child(node)
	if parent != root:
		node.owner = parent.owner if parent.owner else parent
	return node


func save(level: Node, title: String) -> void:
	var scene := PackedScene.new()
	scene.pack(level)
	ResourceSaver.save(scene, "res://%s.tscn" % title)


func flat_path() -> void:
	var level: Node2D = add(root, Node2D.new(), "Level")
	var holder: Node2D = add(level, Node2D.new(), "Holder")
	holder.transform = Transform2D(0.4, Vector2(1.5, 1.2), 0.1, Vector2(900, 700))
	for size in [500, 200]:
		var path: Path2D = add(holder, Path2D.new(), "Lap" if size == 500 else "Pit")
		path.position = Vector2(30, -20)
		path.rotation = -0.2
		path.set_meta("width", 90)
		path.curve = Curve2D.new()
		for index in 7:
			var way := Vector2.from_angle(TAU * (index % 6) / 6)
			var handle: Vector2 = way.orthogonal() * size * 0.3
			path.curve.add_point(way * size * (1.0 + 0.3 * (index % 2)), handle, -handle)
		baked[path.name] = Array(path.global_transform * path.curve.get_baked_points()).map(
			func(point): return [point.x, point.y]
		)
		if size == 200:
			ResourceSaver.save(path.curve, "res://pit.tres")
			path.curve.take_over_path("res://pit.tres")
	save(level, "flat")


func through(knots: Array, tilt := 0.0) -> Curve3D:
	var curve := Curve3D.new()
	for index in knots.size():
		var handle: Vector3 = (knots[(index + 1) % knots.size()] - knots[index - 1]) / 5
		curve.add_point(knots[index], -handle, handle)
		curve.set_point_tilt(index, tilt * (index % 3 - 1) * signi(index))
	return curve


func hills(tilt := 0.0) -> Curve3D:
	var knots := []
	for index in 9:
		var way := Vector2.from_angle(TAU * index / 9) * (110 + 35 * sin(index * 2.4))
		knots.append(Vector3(way.x, 5 * sin(index * 1.7), way.y))
	return through(knots, tilt)


func eight() -> Curve3D:
	var knots := []
	for index in 12:
		var turn := TAU * index / 12
		knots.append(Vector3(130 * cos(turn), 3 * sin(turn), 55 * sin(2 * turn)))
	return through(knots)


func swept(title: String, curve: Curve3D, outline: Array, closed: bool) -> void:
	var level: Node3D = add(root, Node3D.new(), "Level")
	var holder: Node3D = add(level, Node3D.new(), "Holder")
	holder.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(40, 9, -25))
	if title == "offset":
		holder.scale *= 1.25
	var path: Path3D = add(holder, Path3D.new(), "Path3D")
	path.position = Vector3(5, 0, 12)
	path.curve = curve
	curve.closed = closed
	var shape: CSGPolygon3D = add(path, CSGPolygon3D.new(), "CSGPolygon3D")
	shape.polygon = outline.map(func(corner): return Vector2(corner[0], corner[1]))
	shape.mode = CSGPolygon3D.MODE_PATH
	shape.path_node = NodePath("..")
	shape.path_local = true
	shape.path_joined = closed
	shape.path_interval = 2.0
	if title != "banked":
		shape.path_rotation = CSGPolygon3D.PATH_ROTATION_PATH
	var plane: MeshInstance3D = add(level, MeshInstance3D.new(), "MeshInstance3D")
	plane.mesh = PlaneMesh.new()
	plane.scale = Vector3(300, 1, 300)
	for index in 5:
		var crate: MeshInstance3D = add(level, MeshInstance3D.new(), "Cube%d" % index)
		crate.mesh = BoxMesh.new()
		crate.transform = Transform3D(Basis.from_scale(Vector3.ONE * 6), Vector3(index * 9, 3, 0))
	await process_frame
	await process_frame
	baked[title] = Array(path.global_transform * curve.get_baked_points()).map(
		func(point): return [point.x, point.y, point.z]
	)
	save(level, title)
	for suffix in ["glb", "gltf"]:
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		document.append_from_scene(level, state)
		document.write_to_filesystem(state, "res://%s.%s" % [title, suffix])
	level.free()
