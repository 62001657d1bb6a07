extends Node
# A scripted pilot, which makes a log when nobody is at the keys. It follows the road loosely and
# keeps changing its lane, its speed and its style, so that the log shows all that the car can do.

var race

var random = RandomNumberGenerator.new()
var time_left = 0.0
var lane = 0.0
var wanted_speed = 0.0
var throttle = 1.0
var brake = 1.0
var on_keys = false
var reversing = 0.0
var stuck = 0.0

onready var car = get_parent()


func _ready():
	random.seed = 1


func _physics_process(delta):
	time_left -= delta
	if time_left <= 0:
		change_plan()
	var track = race.track
	var speed = car.velocity.dot(car.transform.x)
	var offset = track.curve.get_closest_offset(car.position) + 90 + 0.3 * abs(speed)
	var ahead = track.point_at(offset)
	var across = (track.point_at(offset + 10) - ahead).normalized().tangent()
	var turn = clamp(3 * car.get_angle_to(ahead + across * lane), -1, 1)

	stuck = stuck + delta if abs(speed) < 40 and car.touching else 0.0
	reversing -= delta
	if stuck > 0.3:
		stuck = 0.0
		wanted_speed = 300
		reversing = 1.0 if car.pedal > 0 else 0.0
	car.steering = (round(turn) if on_keys else turn) * (-1 if speed < 0 else 1)
	if reversing > 0 or speed > wanted_speed + 120:
		car.pedal = -brake
	elif speed < wanted_speed - 100:
		car.pedal = throttle
	elif car.pedal * (wanted_speed - speed) < 0:
		car.pedal = 0.0


func change_plan():
	time_left = random.randf_range(1.0, 3.0)
	lane = random.randf_range(-0.2, 0.2) * race.track.road_width
	wanted_speed = [-300, 200, 300, 400, 500, 900, 900, 900, 900, 900][random.randi() % 10]
	on_keys = random.randf() < 0.4
	throttle = 1.0 if on_keys or random.randf() < 0.6 else random.randf_range(0.4, 1.0)
	brake = 1.0 if on_keys else random.randf_range(0.3, 1.0)
