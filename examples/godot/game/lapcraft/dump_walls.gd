# Writes a track for Lapcraft: every CollisionPolygon2D under a Path2D, and its curve as the route.

const PIXELS_PER_METRE = 16


static func dump(track, path):
	var route = points(track, track.curve.tessellate())
	var scene = {
		"engine": "Godot", "pixels_per_metre": PIXELS_PER_METRE, "walls": walls(track), "route": route
	}
	var file = File.new()
	if file.open(path, File.WRITE) != OK:
		printerr("Cannot write ", path)
		return
	file.store_line(to_json(scene))
	file.close()


static func walls(node):
	var found = []
	if node is CollisionPolygon2D:
		found.append({"points": points(node, node.polygon), "closed": true})
	for child in node.get_children():
		found += walls(child)
	return found


static func points(node, local_points):
	var found = []
	for point in node.global_transform.xform(local_points):
		found.append([point.x, point.y])
	return found
