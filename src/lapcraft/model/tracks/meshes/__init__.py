"""From a level's triangles to the middle line and the width of its road.

`gltf` and `obj` read a file's parts, and `level_faces` keeps the triangles that a car could stand
on. `search` tries them by name and by shape: `ground` joins them and finds their rim, `walk`
follows the road between the rims, and `sections` measures across it.
"""
