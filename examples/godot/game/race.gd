extends Node2D
# Loads a track, puts someone at the wheel, and counts laps and contacts.
#
# Options, each written as --name=value:
#   track    a scene in tracks/
#   driver   a script from `lapcraft export --to gdscript`, or "pilot"; otherwise the arrow keys
#   walls    write the track's walls to this file
#   log      write the car's pose and controls to this file
#   laps     stop after this many laps
#   seconds  stop after this long

const TRACKS = ["lakeside", "quarry"]

var options = {"track": TRACKS[0], "driver": "", "walls": "", "log": "", "laps": INF, "seconds": INF}
var track
var time = 0.0
var distance = 0.0
var lap_started = 0.0
var laps = []
var contacts = 0

onready var car = $Car


func _ready():
	for argument in OS.get_cmdline_args():
		var parts = argument.trim_prefix("--").split("=", true, 1)
		if parts.size() == 2:
			options[parts[0]] = parts[1]
	var scene = load("res://tracks/%s.tscn" % options.track)
	if scene == null:
		give_up("There is no tracks/%s.tscn. Try one of %s." % [options.track, TRACKS])
		return
	enter(scene)
	if options.walls:
		preload("lapcraft/dump_walls.gd").dump(track, options.walls)
	add_driver()
	if options.log:
		var logger = preload("lapcraft/log_car.gd").new()
		logger.path = options.log
		car.add_child(logger)


func add_driver():
	if options.driver == "":
		car.add_child(preload("keys.gd").new())
	elif options.driver == "pilot":
		var pilot = preload("pilot.gd").new()
		pilot.race = self
		car.add_child(pilot)
	else:
		var script = load(options.driver)
		if not (script is GDScript and script.can_instance()):
			give_up("Cannot load %s. Give the full path of an exported .gd file." % options.driver)
			return
		var wiring = preload("lapcraft/wire_driver.gd").new()
		wiring.driver = script.new()
		car.add_child(wiring)


func enter(scene):
	if track:
		track.free()
	track = scene.instance()
	add_child(track)
	car.transform = track.start()
	car.velocity = Vector2.ZERO
	car.propagate_call("reset")
	distance = 0.0
	lap_started = time
	laps = []
	contacts = 0


func _physics_process(delta):
	var length = track.curve.get_baked_length()
	var offset = track.curve.get_closest_offset(car.position)
	distance += wrapf(offset - distance, -length / 2, length / 2)
	if distance >= length:
		distance -= length
		laps.append(time - lap_started)
		lap_started = time
	if laps.size() >= float(options.laps) or time >= float(options.seconds):
		print("RESULT ", to_json({"laps_s": laps, "contacts": contacts}))
		stop(0)
	time += delta


func _process(_delta):
	var status = "%s   lap %d   %.1f s" % [track.name, laps.size() + 1, time - lap_started]
	if laps:
		status += "   best %.2f s" % laps.min()
	$Screen/Status.text = status + "   contacts %d\nArrows drive. Tab changes the track." % contacts


func _unhandled_input(event):
	if event.is_action_pressed("ui_focus_next"):
		options.track = TRACKS[(TRACKS.find(options.track) + 1) % TRACKS.size()]
		enter(load("res://tracks/%s.tscn" % options.track))


func _on_hit_wall():
	contacts += 1


func give_up(message):
	printerr(message)
	stop(2)


func stop(status):
	get_tree().paused = true
	get_tree().quit(status)
