extends SceneTree
# Asks think.gd for the second car's controls in each frame of scene.json, and prints them.


class Car extends Node2D:
	var driver = load("res://driver.gd").new()
	var velocity
	var turn_rate


func _iteration(_delta):
	quit()
	var file = File.new()
	file.open("res://scene.json", File.READ)
	var frames = parse_json(file.get_as_text())
	var cars = []
	for _car in frames[0]:
		cars.append(Car.new())
		root.add_child(cars[-1])
	for dial in ["aggression", "mistakes", "mistake_seed", "catch_up", "catch_up_to"]:
		cars[1].driver.set(dial, null)
	var controls = []
	for frame in frames:
		for number in cars.size():
			var state = frame[number]
			cars[number].transform = Transform2D(state[2], Vector2(state[0], state[1]))
			cars[number].velocity = Vector2(state[3], state[4]).rotated(state[2])
			cars[number].turn_rate = state[5]
		controls.append(load("res://think.gd").new().think(cars[1], cars))
	print("CONTROLS ", to_json(controls))
