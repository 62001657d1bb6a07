"""The tools that compiled code is written with: vectors of lanes, maths on them, caching."""
