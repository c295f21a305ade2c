"""How kernels are compiled: once, to a cache on disk, and free of the GIL."""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy")
# For the small steps of an inner loop, where a call would cost more than the work.
inline = njit(cache=True, nogil=True, error_model="numpy", forceinline=True)
