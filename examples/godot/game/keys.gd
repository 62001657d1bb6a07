extends Node
# Drives its parent by the arrow keys.

onready var car = get_parent()


func _physics_process(_delta):
	car.steering = Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left")
	car.pedal = Input.get_action_strength("ui_up") - Input.get_action_strength("ui_down")
