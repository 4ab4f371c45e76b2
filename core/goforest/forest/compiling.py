"""How kernels are compiled and cached.

Kernels allocate nothing: callers hand them every buffer. That lets numba drop reference counting,
which would otherwise cost more than the work in a small node.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.extending import overload

_OPTIONS: Any = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: Any = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
_CONFIG: Any = numba.config


@functools.cache
def _cache_folder(package: Path) -> str:
    """A folder named after the source of the engine and of a kernel's own package.

    numba notices a change to a kernel's own file, but not to the files of the kernels that it calls.
    """
    paths = sorted({*Path(__file__).parent.glob("*.py"), *package.glob("*.py")})
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
    return str(platformdirs.user_cache_path("goforest") / "kernels" / digest[:16])


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    theirs = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = theirs or _cache_folder(Path(function.__code__.co_filename).parent)
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        _CONFIG.CACHE_DIR = theirs


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, inlined into them."""
    return numba.njit(**_INLINED)(function)


def implements(hook: Callable[..., Any], rule_type: type) -> Callable[[Callable[..., Any]], Any]:
    """Make the decorated function the body of `hook` where its first argument is a `rule_type` tuple."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @overload(hook, jit_options=_INLINED)
        @functools.wraps(function)
        def choose(rule: Any, *_: Any) -> Callable[..., Any] | None:
            return function if rule.instance_class is rule_type else None

        return function

    return register
