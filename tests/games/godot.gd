extends SceneTree
## Plays the scenes of `program.py` in one of the example games, and prints each step.

var game: Node
var cars := []
var time := 0.0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var scenes: Array = JSON.parse_string(FileAccess.get_file_as_string(arguments[-1]))
	for number in scenes.size():
		await stand(arguments[-2], scenes[number])
		for _step in roundi(scenes[number].seconds * Engine.physics_ticks_per_second):
			await physics_frame
			time += 1.0 / Engine.physics_ticks_per_second
			print(JSON.stringify({"scene": number, "time": time, "cars": cars.map(state_of)}))
		game.free()
	quit()


func stand(scene_file: String, scene: Dictionary) -> void:
	var poses: Array = scene.get("poses", [])
	game = load(scene_file).instantiate()
	game.options.merge({"cars": maxi(poses.size(), 1), "pace": scene.pace}, true)
	root.add_child(game)
	if not game.is_node_ready():
		await game.ready
	cars = game.scores.keys()
	for number in poses.size():
		cars[number].transform = transform_of(poses[number])


## In 3D it stands on the slope.
func transform_of(pose: Array):
	if game is Node2D:
		return Transform2D(pose[2], Vector2(pose[0], pose[1]))
	var at := Vector3(pose[0], 0, pose[1])
	for _refinement in 3:
		at.y = game.course.curve.get_closest_point(at).y
	var up: Vector3 = game.course.place(game.course.curve.get_closest_offset(at), 0).basis.y
	return Transform3D(Basis(Quaternion(Vector3.UP, up)) * Basis(Vector3.UP, pose[2]), at + up * 0.1)


## The game does not tell a wall from a car, so both count as `hit`.
func state_of(car: Node) -> Array:
	return [car.position.x, car.position.y if car is Node2D else car.position.z, game.course.is_fault(car), false]
