"""Does for an interpreter what a compiler would: the same sums, with fewer steps between them."""
