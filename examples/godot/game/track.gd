extends Path2D
# A circuit: draw the curve in the editor, and the road and its two walls follow it.

export var road_width = 192.0

var walls = []


func _ready():
	self_modulate = Color.white
	var body = StaticBody2D.new()
	add_child(body)
	for side in [0.5, -0.5]:
		var wall = CollisionPolygon2D.new()
		wall.build_mode = CollisionPolygon2D.BUILD_SEGMENTS
		wall.polygon = Geometry.offset_polygon_2d(curve.tessellate(), side * road_width)[0]
		body.add_child(wall)
		walls.append(wall.polygon)


func _draw():
	draw_colored_polygon(walls[0], Color(0.27, 0.28, 0.31))
	draw_colored_polygon(walls[1], ProjectSettings.get("rendering/environment/default_clear_color"))
	for wall in walls:
		draw_polyline(wall + PoolVector2Array([wall[0]]), Color.white, 6)
	for offset in range(60, curve.get_baked_length() - 60, 120):
		draw_line(point_at(offset), point_at(offset + 40), Color.gray, 3)
	var across = start().y * road_width / 2
	draw_line(point_at(0) - across, point_at(0) + across, Color.white, 14)


func point_at(offset):
	return curve.interpolate_baked(fposmod(offset, curve.get_baked_length()))


func start():
	return Transform2D((point_at(10) - point_at(0)).angle(), point_at(0))
