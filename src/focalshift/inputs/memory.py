"""Freed memory, given back to the system."""

import pyarrow as pa


def release_unused() -> None:
    """Arrow's allocator and C's, which NumPy uses, each keep what was freed, and neither can use the other's."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
