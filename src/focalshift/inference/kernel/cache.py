"""How the kernel's machine code is kept between runs."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

from focalshift.execution.kernels import kernel
from focalshift.inference.kernel.lanes import OPTIONS

INLINED_MODULES = ("factors", "../graph", "lanes", "layout", "messages", "visit")


class _Cache(FunctionCache):
    """Loads code without first setting up numba's compiler and runtime, which would take ten times as long.

    The kernel calls nothing in that runtime, and a miss sets both up as usual.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Callable[..., int]) -> Any:
    """Numba's cache watches only the function's own file, so its name gets a checksum of what is inlined."""
    sources = ((Path(__file__).parent / f"{module}.py").read_bytes() for module in INLINED_MODULES)
    function.__qualname__ += f"_{zlib.crc32(b''.join(sources)):x}"
    dispatcher = kernel(function, **OPTIONS)
    if isinstance(getattr(dispatcher, "_cache", None), FunctionCache):
        dispatcher._cache = _Cache(function)
    return dispatcher
