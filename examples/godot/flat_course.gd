extends Path2D
## A road between two walls, in pixels.

const PIXELS_PER_METRE = 16.0
const WIDTH = 192.0

var edges: Array[PackedVector2Array] = []


func build(middle_m: Array[Vector3]) -> void:
	curve = Curve2D.new()
	curve.bake_interval = PIXELS_PER_METRE
	for point in middle_m + [middle_m[0]]:
		curve.add_point(Vector2(point.x, point.z) * PIXELS_PER_METRE)
	var walls := StaticBody2D.new()
	add_child(walls)
	for side in [0.5, -0.5]:
		var edge := PackedVector2Array()
		for point in middle_m.size():
			edge.append(place(curve.get_baked_length() * point / middle_m.size(), side).origin)
		var wall := CollisionPolygon2D.new()
		wall.build_mode = CollisionPolygon2D.BUILD_SEGMENTS
		wall.polygon = edge
		walls.add_child(wall)
		edges.append(edge + edge.slice(0, 1))


## Facing along the road, and `across` widths from its middle.
func place(along: float, across: float) -> Transform2D:
	var at := _middle(along)
	var way := (_middle(along + 32) - _middle(along - 32)).normalized()
	return Transform2D(way.angle(), at + way.orthogonal() * across * WIDTH)


func is_fault(car: CharacterBody2D) -> bool:
	return car.get_slide_collision_count() > 0


func _middle(along: float) -> Vector2:
	return curve.sample_baked(fposmod(along, curve.get_baked_length()))


func _draw() -> void:
	draw_polyline(curve.get_baked_points(), Color(0.27, 0.28, 0.31), WIDTH)
	for edge in edges:
		draw_polyline(edge, Color.WHITE, 6)
