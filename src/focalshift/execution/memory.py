"""Freed memory, given back to the system."""

import ctypes
import sys

import pyarrow as pa


def release_unused() -> None:
    """Arrow's allocator and glibc's, which NumPy uses, each keep what was freed, and neither can use the other's."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
