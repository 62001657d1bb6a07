extends KinematicBody2D
# A top-down car as Godot tutorials make one: two points roll along their wheels, the body lines
# up with them, and the velocity eases round to follow. It knows nothing of Lapcraft.

signal hit_wall

export var wheel_base = 44.0
export var steering_degrees = 15.0
export var engine_power = 520.0
export var brake_power = 600.0
export var friction = 0.35
export var drag = 0.0006
export var top_reverse_speed = 160.0
export var slip_speed = 380.0
export var grip_when_slow = 0.5
export var grip_when_fast = 0.08

var steering = 0.0  # From -1 (left) to 1 (right).
var pedal = 0.0  # From -1 (brake, then reverse) to 1.
var velocity = Vector2.ZERO
var touching = false


func _physics_process(delta):
	var power = engine_power if pedal > 0 else brake_power
	var acceleration = transform.x * pedal * power
	acceleration -= velocity * (friction + drag * velocity.length())
	if pedal == 0 and velocity.length() < 5:
		velocity = Vector2.ZERO
	steer(delta)
	velocity = move_and_slide(velocity + acceleration * delta)


func steer(delta):
	var angle = steering * deg2rad(steering_degrees)
	var front = transform.x * wheel_base / 2 + velocity.rotated(angle) * delta
	var rear = -transform.x * wheel_base / 2 + velocity * delta
	var heading = (front - rear).normalized()
	var speed = velocity.length()
	if velocity.dot(heading) >= 0:
		var grip = grip_when_fast if speed > slip_speed else grip_when_slow
		velocity = velocity.linear_interpolate(heading * speed, grip)
	else:
		velocity = -heading * min(speed, top_reverse_speed)
	rotation = heading.angle()


# The bumper is a little larger than the body. move_and_slide would miss a swipe of the tail.
func _on_bumper(body, entered):
	if body is StaticBody2D:
		touching = entered
		if entered:
			emit_signal("hit_wall")
