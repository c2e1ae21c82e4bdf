"""The loops that numba compiles. They take and return NumPy arrays, and use one thread."""
