extends Node
# Logs its parent for `lapcraft car fit`. Add it after whatever sets the controls, so that each row
# holds a pose and the controls that act from then on.

export var path = "user://log.csv"

var file = File.new()
var time = 0.0

onready var car = get_parent()


func _ready():
	if file.open(path, File.WRITE) != OK:
		printerr("Cannot write ", path)
		queue_free()
		return
	file.store_line("time,x,y,rotation,steering,pedal")


func _physics_process(delta):
	var at = car.global_position
	var row = [time, at.x, at.y, car.global_rotation, car.steering, car.pedal]
	file.store_line("%.5f,%.3f,%.3f,%.5f,%.4f,%.4f" % row)
	time += delta


func _exit_tree():
	file.close()
