"""What compiled code is written with, its cache, and its translation into other languages."""
