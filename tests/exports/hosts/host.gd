# Makes the calls in calls.bin on the class in driver.gd. The format is in runners.py.
extends SceneTree


func _numbers(value):
	if value == null:
		return []
	if typeof(value) == TYPE_DICTIONARY:
		value = value.values()
	if typeof(value) != TYPE_ARRAY:
		return [float(value)]
	var found = []
	for each in value:
		found += _numbers(each)
	return found


func _read(calls):
	var size = int(calls.get_double())
	if size == -3:
		var pairs = []
		for _at in range(int(calls.get_double() / 2)):
			pairs.append([calls.get_double(), calls.get_double()])
		return pairs
	if size < 0:
		return calls.get_double() if size == -1 else bool(calls.get_double())
	var values = []
	for _at in range(size):
		values.append(calls.get_double())
	return values


func _make(driver, name, given):
	if driver.has_method(name):
		return driver.callv(name, given)
	if not given.empty():
		assert(name in driver)
		driver.set(name, given[0])
		return null
	return driver.get(name if name in driver else name.to_upper())


func _init():
	quit()  # It takes effect after this function, even if an error cuts that short.
	var calls = File.new()
	var results = File.new()
	var times = File.new()
	times.open("res://times.bin", File.WRITE)
	calls.open("res://names.txt", File.READ)
	var names = calls.get_as_text().split(" ")
	calls.open("res://calls.bin", File.READ)
	results.open("res://results.bin", File.WRITE)
	var driver = load("res://driver.gd").new()
	while calls.get_position() < calls.get_len():
		var name = names[int(calls.get_double())]
		var given = []
		for _at in range(int(calls.get_double())):
			given.append(_read(calls))
		var began_us = OS.get_ticks_usec()
		var result = _make(driver, name, given)
		times.store_double(1e-6 * (OS.get_ticks_usec() - began_us))
		var found = _numbers(result)
		results.store_double(found.size())
		for number in found:
			results.store_double(number)
	results.close()
	times.close()
	print("THE END")
