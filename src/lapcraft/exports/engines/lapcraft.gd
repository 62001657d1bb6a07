extends Node
## Lapcraft's node for Godot 4. Put it under a car's 2D or 3D physics body.
##
## Given an address, it links the game to `lapcraft tune`. Otherwise it drives the car, once
## `lapcraft export RUN --to godot` has put a driver in this file.

## Emitted at each physics step. Both values are within -1 and 1.
signal controls_chosen(steering: float, pedal: float)
## Emitted before `lapcraft tune` stands the car at `start`. A game with several levels changes
## to this one, and sets `start` and `path`.
signal restarting(level: int)

enum Difficulty { DIALS, EASY, MEDIUM, HARD }

## While tuning, the game runs up to this many times faster, in steps of the usual length.
const _SPEED_UP = 50
## An answer that takes longer than this pauses the game, so that its window stays alive.
const _WAIT_MS = 50
const _CONNECT_MS = 10000
## A contact whose normal is nearer to upright than this is with the ground.
const _GROUND_COSINE = 0.7

@export_group("Tuning")
## What `lapcraft tune --port` prints. Clear it to let the driver drive.
@export var address := ""
## The Path2D or Path3D along the middle of the road, in the direction of the race.
@export var path: Node
## In the game's units.
@export var road_width := 0.0
## Length and width in the game's units. Zero measures the car's collision shapes.
@export var car_size := Vector2.ZERO

@export_group("Controls")
## If the car has both of these properties, they are set to values within -1 and 1.
@export var steering_property := "steering"
@export var pedal_property := "pedal"
## Otherwise a VehicleBody3D is worked directly. This is its engine's push, in m/s².
@export var acceleration := 6.0
## Its brakes' pull, in m/s².
@export var braking := 10.0
@export_range(1, 60) var steering_lock_degrees := 28.0

@export_group("Driver")
## Switch this off during a countdown. That lets go of the controls.
@export var driving := true
## Anything but Dials takes the place of the four dials below.
@export var difficulty := Difficulty.DIALS
@export_range(0.1, 1) var pace := 1.0
@export_range(0, 1) var aggression := 0.5
@export_range(0, 1) var mistakes := 0.0
@export_range(0, 1) var catch_up := 0.0
## Which of the driver's levels this is, from 0.
@export var level := 0
## It races the bodies in this group. Its own car joins by itself; add the player's.
@export var rival_group := &"cars"

## The exported class, or null.
var driver = null
## Where `lapcraft tune` stands the car. At first it is where the car begins.
var start

var _time := 0.0
var _linked := false
var _holds_controls := false
var _socket: WebSocketPeer
var _connect_by_ms := 0
var _introduced := false
var _awaiting := false
var _variables_at_start := {}

@onready var _car: Node = get_parent()
@onready var _has_properties: bool = steering_property in _car and pedal_property in _car


func _ready() -> void:
	process_physics_priority = -1000  # Before the car's own script.
	if not (_car is CollisionObject2D or _car is CollisionObject3D):
		_fail("Its parent must be the car's physics body, such as a CharacterBody2D or a VehicleBody3D.")
		return
	_car.add_to_group(rival_group)
	_car.set_meta(&"lapcraft", true)
	_begin.call_deferred()  # Once the rest of the scene is ready.
	set_physics_process(false)


## Call this after putting the car somewhere else.
func reset() -> void:
	if driver:
		driver.reset()


func _begin() -> void:
	if not (_has_properties or _car is VehicleBody3D or controls_chosen.get_connections()):
		_fail('The car has no "%s" and "%s". Name its controls in Steering Property and Pedal Property, or connect controls_chosen.' % [steering_property, pedal_property])
		return
	var wanted := not address.is_empty()
	for argument in OS.get_cmdline_user_args():
		if argument.get_slice("=", 0) == "--lapcraft":
			address = argument.trim_prefix("--lapcraft").trim_prefix("=")
			wanted = true
	set_physics_process(true)
	if not wanted and driver:
		driver.mistake_seed = hash(_car.get_path()) & 0xFFFFFF
	elif not wanted:
		_fail("It has no driver yet. Set Address to what `lapcraft tune --port 9080` prints, and afterwards export the run with --to godot.")
	elif get_tree().has_meta(&"lapcraft_linked"):
		_car.queue_free()  # One car is tuned, alone.
	else:
		_link()


func _physics_process(delta: float) -> void:
	if _linked:
		if _exchange():
			_time += delta
		return
	_time += delta
	if driving:
		_drive()
	elif _holds_controls:
		_apply(0.0, 0.0)
	_holds_controls = driving


func _drive() -> void:
	driver.level = level
	if difficulty == Difficulty.DIALS:
		driver.pace = pace
		driver.aggression = aggression
		driver.mistakes = mistakes
		driver.catch_up = catch_up
	else:
		driver.set_difficulty(difficulty - Difficulty.EASY)
	var players := []  # They come first, because the driver catches up with the first rival.
	var others := []
	for rival in get_tree().get_nodes_in_group(rival_group):
		if rival != _car:
			var at := _on_ground(rival.global_position)
			(others if rival.has_meta(&"lapcraft") else players).append([at.x, at.y])
	var own := _on_ground(_car.global_position)
	var controls = driver.drive(_time, own.x, own.y, _heading(), players + others)
	_apply(controls[0], controls[1])


func _apply(steering: float, pedal: float) -> void:
	if _has_properties:
		_car.set(steering_property, steering)
		_car.set(pedal_property, pedal)
	elif _car is VehicleBody3D and not controls_chosen.get_connections():
		_work_vehicle.call_deferred(steering, pedal)  # After any script that reads the keys.
	controls_chosen.emit(steering, pedal)


## A pedal that opposes the motion brakes. Godot applies the engine's force at each driven wheel,
## and the brake as an impulse at each wheel.
func _work_vehicle(steering: float, pedal: float) -> void:
	var wheels := _car.get_children().filter(func(child): return child is VehicleWheel3D)
	var driven := wheels.filter(func(wheel): return wheel.use_as_traction)
	var brakes: bool = signf(pedal) * _car.linear_velocity.dot(_car.global_basis.z) < -1.0
	var impulse: float = braking * _car.mass * get_physics_process_delta_time()
	_car.steering = steering * deg_to_rad(steering_lock_degrees)
	_car.engine_force = 0.0 if brakes else pedal * acceleration * _car.mass / maxi(driven.size(), 1)
	_car.brake = absf(pedal) * impulse / maxi(wheels.size(), 1) if brakes else 0.0


func _on_ground(point) -> Vector2:
	return point if point is Vector2 else Vector2(point.x, point.z)


func _scale_of(node: Node):
	return node.global_scale if node is Node2D else node.global_basis.get_scale()


func _heading() -> float:
	if _car is Node2D:
		return _car.global_rotation
	return atan2(_car.global_basis.z.x, _car.global_basis.z.z)


func _link() -> void:
	get_tree().set_meta(&"lapcraft_linked", true)
	if car_size == Vector2.ZERO:
		car_size = _measured_size()
	var problem := _problem_with_settings()
	if problem:
		_fail(problem)
		return
	_linked = true
	start = _car.global_transform
	for property in _car.get_property_list():
		var is_motion := typeof(_car.get(property.name)) in [TYPE_FLOAT, TYPE_VECTOR2, TYPE_VECTOR3]
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and is_motion:
			_variables_at_start[property.name] = _car.get(property.name)
	if "max_contacts_reported" in _car:
		_car.max_contacts_reported = maxi(_car.max_contacts_reported, 8)
		_car.can_sleep = false
	process_mode = PROCESS_MODE_ALWAYS
	Engine.time_scale *= _SPEED_UP
	Engine.physics_ticks_per_second *= _SPEED_UP
	Engine.max_physics_steps_per_frame *= _SPEED_UP
	if address:
		_socket = WebSocketPeer.new()
		_socket.outbound_buffer_size = 1 << 22  # For the level.
		_socket.connect_to_url(address)
		_connect_by_ms = Time.get_ticks_msec() + _CONNECT_MS


func _problem_with_settings() -> String:
	var kind := "Path2D" if _car is Node2D else "Path3D"
	if not (path and path.is_class(kind)):
		return "Set Path to the %s that runs along the middle of the road." % kind
	if not (path.curve and path.curve.point_count >= 2):
		return "The curve of %s is empty. Draw it along the middle of the road." % path.name
	if car_size.x <= 0 or car_size.y <= 0:
		return "The car has no collision shape to measure. Set Car Size."
	if road_width <= car_size.y:
		return "Set Road Width, in the game's units. The car is %.1f wide." % car_size.y
	if address and not (address.begins_with("ws://") and "?key=" in address):
		return "Set Address to all that `lapcraft tune --port` prints, with its key: ws://127.0.0.1:9080/?key=KEY."
	return ""


## The longer side of the box round the car's shapes is its length.
func _measured_size() -> Vector2:
	var corners: Array[Vector2] = []
	for child in _car.get_children():
		var points := []
		if child is CollisionPolygon2D:
			points = Array(child.polygon)
		elif child is CollisionShape2D and child.shape:
			var box: Rect2 = child.shape.get_rect()
			points = [box.position, box.end, Vector2(box.position.x, box.end.y), Vector2(box.end.x, box.position.y)]
		elif child is CollisionShape3D and child.shape:
			points = range(8).map(child.shape.get_debug_mesh().get_aabb().get_endpoint)
		for point in points:
			corners.append(_on_ground(child.transform * point * _scale_of(_car)))
	var around := Rect2(corners[0] if corners else Vector2.ZERO, Vector2.ZERO)
	for corner in corners:
		around = around.expand(corner)
	return Vector2(maxf(around.size.x, around.size.y), minf(around.size.x, around.size.y))


## Tells Lapcraft of this step, and obeys. Until it has answered, this pauses the game and is false.
func _exchange() -> bool:
	var answer := _answer_by_socket() if _socket else _answer_by_console()
	var order = JSON.parse_string(answer) if answer else null
	get_tree().paused = not order is Dictionary
	if not order is Dictionary:
		return false
	if order.get("reset"):
		_restart(int(order.get("level", level)))
	_apply(order.get("steering", 0.0), order.get("pedal", 0.0))
	return true


func _answer_by_console() -> String:
	print(_message())
	var answer := OS.read_string_from_stdin().strip_edges()
	if answer.is_empty():
		_stop(0)
	return answer


func _answer_by_socket() -> String:
	# A browser delivers messages only between frames, so there it is no use to wait.
	var wait_ms := 0 if OS.has_feature("web") else 1 if get_tree().paused else _WAIT_MS
	var until_ms := Time.get_ticks_msec() + wait_ms
	while true:
		_socket.poll()
		var state := _socket.get_ready_state()
		if state == WebSocketPeer.STATE_OPEN and not _awaiting:
			_socket.send_text(_message())
			_awaiting = true
		elif _socket.get_available_packet_count():
			_awaiting = false
			return _socket.get_packet().get_string_from_utf8()
		elif state == WebSocketPeer.STATE_CLOSED or (not _introduced and until_ms > _connect_by_ms):
			_on_closed()
			break
		elif Time.get_ticks_msec() >= until_ms:
			break
		else:
			OS.delay_usec(20)
	return ""


func _on_closed() -> void:
	var server := address.get_slice("?", 0)
	if not _introduced:
		_fail("Cannot link to %s. Start `lapcraft tune --port` first, and check that the key is the one that it prints. To let a driver drive, clear Address." % server)
	elif _socket.get_close_code() not in [1000, 1001]:
		_fail("The link to %s broke. %s" % [server, _socket.get_close_reason()])
	else:
		_stop(0)


func _message() -> String:
	var at = _car.global_position
	var message := {"time": _time, "x": at.x, "y": at.y, "heading": _heading(), "hit": _is_hit()}
	if _car is Node3D:
		message["z"] = at.z
	if not _introduced:
		_introduced = true
		message["track"] = _middle_line()
		message["axes"] = "x,-y" if _car is Node2D else "x,-z"
		message["scale"] = 4.0 / car_size.x if _car is Node2D else 1.0  # Pixels have no size.
		message["car_length"] = car_size.x
		message["car_width"] = car_size.y
	return JSON.stringify(message)


## The path is a circuit if its ends are within two widths of the road.
func _middle_line() -> Dictionary:
	var length: float = path.curve.get_baked_length()
	var count := ceili(2 * length * _scale_of(path).x / car_size.x)
	var points := range(count + 1).map(func(at): return path.to_global(path.curve.sample_baked(length * at / count)))
	var closed: bool = points[0].distance_to(points[-1]) < 2 * road_width
	if points[0].distance_to(points[-1]) < car_size.x / 4:
		points.pop_back()
	var middle := points.map(func(p): return [p.x, p.y] if p is Vector2 else [p.x, p.y, p.z])
	return {"middle": middle, "width": road_width, "closed": closed}


## Whether its middle is off the road, it touches anything but the ground, or it has rolled over.
func _is_hit() -> bool:
	var at = _car.global_position
	var nearest = path.to_global(path.curve.get_closest_point(path.to_local(at)))
	if _on_ground(at - nearest).length() > road_width / 2:
		return true
	if _car is Node3D and (_car.global_basis.y.normalized().y < 0.3 or at.y < nearest.y - road_width):
		return true
	if _car is CharacterBody2D:
		return _car.get_slide_collision_count() > 0
	if _car is CharacterBody3D:
		return _car.is_on_wall()
	if _car is RigidBody2D:
		return PhysicsServer2D.body_get_direct_state(_car.get_rid()).get_contact_count() > 0
	if _car is RigidBody3D:
		var body := PhysicsServer3D.body_get_direct_state(_car.get_rid())
		for contact in body.get_contact_count():
			if absf(body.get_contact_local_normal(contact).y) < _GROUND_COSINE:
				return true
	return false


## The numbers and vectors of the car's script go back too, since its speed may be one of them.
func _restart(on_level: int) -> void:
	level = on_level
	restarting.emit(level)
	for variable in _variables_at_start:
		_car.set(variable, _variables_at_start[variable])
	for motion in ["velocity", "linear_velocity", "angular_velocity"]:
		if motion in _car:
			_car.set(motion, _car.get(motion) * 0)
	_car.global_transform = start
	_car.force_update_transform()


func _fail(problem: String) -> void:
	push_error("Lapcraft, at %s: %s" % [get_path(), problem])
	set_physics_process(false)
	if _linked or DisplayServer.get_name() == "headless":
		_stop(1)


func _stop(status: int) -> void:
	set_physics_process(false)
	get_tree().quit(status)
