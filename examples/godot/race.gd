extends Node
## What the two games share: a seeded course, a grid, and a count of laps and contacts.
##
## Options come after `--`, as in `godot --path . flat.tscn -- --cars=8 --laps=5`. With `--laps` or
## `--seconds`, the game prints its result as JSON and quits.

const GRID_GAP_M = 8.0
## A contact that follows another this soon is the same one.
const SAME_CONTACT_S = 0.5

@export var units_per_metre := 1.0

var options := {"seed": 1.0, "cars": 1.0, "pace": 1.0, "laps": INF, "seconds": INF}
var time := 0.0
var scores := {}

@onready var course: Node = $Course


func _enter_tree() -> void:
	for argument in OS.get_cmdline_user_args():
		var key := argument.trim_prefix("--").get_slice("=", 0)
		if key in options:
			options[key] = argument.get_slice("=", 1).to_float()
	var random := RandomNumberGenerator.new()
	random.seed = int(options.seed)
	var middle := wavy_loop(random)
	while absf(tightest_radius(middle) - 17.0) > 3.0:
		middle = wavy_loop(random)
	$Course.build(middle)
	$Car.transform = $Course.place(0.0, 0.0)


func _ready() -> void:
	for number in int(options.cars):
		var car: Node = $Car
		var behind := number * GRID_GAP_M * units_per_metre
		if number > 0:
			car = load(car.scene_file_path).instantiate()
			car.transform = course.place(-behind, 0.2 if number % 2 else -0.2)
			car.get_node("Lapcraft").path = course
			add_child(car)
		car.get_node("Lapcraft").pace = options.pace
		scores[car] = {"laps_s": [], "contacts": 0, "along": -behind, "began": 0.0, "touched": -INF}
	$Car/Camera.reparent(scores.keys()[-1], false)  # From the back, it sees the others.


## About 800 m long, in metres, with y up.
func wavy_loop(random: RandomNumberGenerator) -> Array[Vector3]:
	var waves := [0.2, 0.18, 0.13, 0.09].map(func(most): return most * random.randf_range(0.5, 1.0))
	var phases := range(6).map(func(_wave): return random.randf() * TAU)
	var points: Array[Vector3] = []
	for point in 400:
		var angle := TAU * point / 400
		var radius := 110.0
		for wave in waves.size():
			radius += 110.0 * waves[wave] * sin((wave + 2) * angle + phases[wave])
		# The start is level, so that a car stands still there.
		var hills := 5.0 * sin(2 * angle + phases[4]) + 2.0 * sin(4 * angle + phases[5])
		var height := hills * smoothstep(0.0, 1.0, (1.0 - cos(angle)) / 1.2)
		points.append(Vector3(radius * cos(angle), height, radius * sin(angle)))
	return points


func tightest_radius(loop: Array[Vector3]) -> float:
	var radius := INF
	for point in loop.size():
		var way := loop[point] - loop[point - 1]
		radius = minf(radius, way.length() / way.angle_to(loop[point - 1] - loop[point - 2]))
	return radius


func _physics_process(delta: float) -> void:
	if options.laps == INF and options.seconds == INF:
		return
	time += delta
	var length: float = course.curve.get_baked_length()
	for car in scores:
		var score: Dictionary = scores[car]
		if score.laps_s.size() >= options.laps:
			continue
		var offset: float = course.curve.get_closest_offset(car.position)
		score.along += wrapf(offset - score.along, -length / 2, length / 2)
		if score.along >= length:
			score.along -= length
			score.laps_s.append(snappedf(time - score.began, 0.001))
			score.began = time
		if course.is_fault(car):
			score.contacts += int(time - score.touched > SAME_CONTACT_S)
			score.touched = time
	var finished := scores.values().all(func(score): return score.laps_s.size() >= options.laps)
	if finished or time >= options.seconds:
		var rows := scores.values().map(func(s): return {"laps_s": s.laps_s, "contacts": s.contacts})
		print("RESULT ", JSON.stringify(rows))
		set_physics_process(false)
		get_tree().quit()
