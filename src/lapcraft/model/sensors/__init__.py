"""What a car can sense: fans of rays, and a file for each kind of gauge. `kinds.py` lists those."""
