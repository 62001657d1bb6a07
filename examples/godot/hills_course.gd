extends Path3D
## A road over hills, in metres. Beside it are verges, and then barriers.

const WIDTH = 12.0
## The road's cross-section, as (widths from its middle, height), and the colour of each strip.
const SECTION = [
	Vector2(-0.75, 1.5), Vector2(-0.75, 0), Vector2(-0.5, 0), Vector2(0.5, 0), Vector2(0.75, 0), Vector2(0.75, 1.5)
]
const COLOURS = [Color.WHITE, Color.OLIVE_DRAB, Color.DIM_GRAY, Color.OLIVE_DRAB, Color.WHITE]


func build(middle_m: Array[Vector3]) -> void:
	curve = Curve3D.new()
	curve.bake_interval = 1.0
	for point in middle_m + [middle_m[0]]:
		curve.add_point(point)
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	var step := curve.get_baked_length() / middle_m.size()
	for row in middle_m.size():
		for strip in COLOURS.size():
			surface.set_color(COLOURS[strip])
			for corner in [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]]:
				var at: Vector2 = SECTION[strip + corner[1]]
				surface.add_vertex(place((row + corner[0]) * step, at.x).origin + Vector3.UP * at.y)
	surface.generate_normals()
	var paint := StandardMaterial3D.new()
	paint.vertex_color_use_as_albedo = true
	surface.set_material(paint)
	var road := MeshInstance3D.new()
	road.mesh = surface.commit()
	add_child(road)
	road.create_trimesh_collision()


## With +z along the road, and `across` widths from its middle.
func place(along: float, across: float) -> Transform3D:
	var facing := Basis.looking_at(_middle(along + 2) - _middle(along - 2), Vector3.UP, true)
	return Transform3D(facing, _middle(along) + facing.x * across * WIDTH)


func is_fault(car: VehicleBody3D) -> bool:
	var off := car.position - curve.get_closest_point(car.position)
	return car.get_contact_count() > 0 or off.length() > WIDTH / 2


func _middle(along: float) -> Vector3:
	return curve.sample_baked(fposmod(along, curve.get_baked_length()))
