extends CharacterBody2D
## A top-down car as Godot tutorials make one: two points roll along their wheels, the body lines
## up with them, and the velocity eases round to follow. It knows nothing of Lapcraft.

const WHEEL_BASE = 44.0
const LOCK_DEGREES = 25.0
const ENGINE = 150.0
const BRAKES = 260.0
const FRICTION = 0.1
const DRAG = 0.00016
const TOP_REVERSE_SPEED = 120.0
## The most that the tyres can turn it, in pixels a second squared. Beyond that it runs wide.
const GRIP = 240.0
## How quickly a slide dies away, each second.
const TRACTION = 9.0

var steering := 0.0  # From -1 (left) to 1 (right).
var pedal := 0.0  # From -1 (brake, then reverse) to 1.


func _physics_process(delta: float) -> void:
	var speed := velocity.dot(transform.x)
	var most := GRIP / maxf(absf(speed), 1.0)
	rotation += clampf(speed * tan(steering * deg_to_rad(LOCK_DEGREES)) / WHEEL_BASE, -most, most) * delta
	var own := velocity.rotated(-rotation)
	own.x += (pedal * (ENGINE if pedal > 0 else BRAKES) - own.x * (FRICTION + DRAG * absf(own.x))) * delta
	own = Vector2(maxf(own.x, -TOP_REVERSE_SPEED), own.y * (1.0 - TRACTION * delta))
	velocity = own.rotated(rotation)
	if move_and_slide():
		var normal := get_last_slide_collision().get_normal()
		var closing := (velocity - get_last_slide_collision().get_collider_velocity()).dot(normal)
		velocity -= normal * minf(closing, 0.0)
