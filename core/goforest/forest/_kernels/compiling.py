"""How kernels are compiled and cached.

Kernels allocate nothing: callers hand them every buffer. That lets numba drop reference counting,
which would otherwise cost more than the work in a small node.
"""

import functools
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, serialize

from goforest.forest._kernels.inlining import inlined

_OPTIONS: Any = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CONFIG: Any = numba.config
_LIBRARY = Path(__file__).parents[2]


def _source_files(package: Path) -> list[Path]:
    """The files that a kernel of this package may call into: those with compiled code, in the engine or in it."""
    paths = {*(_LIBRARY / "forest").rglob("*.py"), *package.rglob("*.py")}
    return sorted(
        path for path in paths if path.parent.name == "_kernels" or b"._kernels" in path.read_bytes()
    )


@functools.cache
def _source_hash(package: Path) -> str:
    """numba notices a change to a kernel's own file, but not to the files of the kernels that it calls."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in _source_files(package))).hexdigest()[:16]


def _package_of(file: Path) -> Path:
    """The library's package that holds a file, however deep the file lies in it."""
    return next((folder for folder in file.parents if folder.parent == _LIBRARY), file.parent)


class _Checksummed(caching.CompileResultCacheImpl):
    """numba would run damaged machine code as it finds it."""

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return content, hashlib.sha256(content).digest()

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        content, checksum = stored
        if hashlib.sha256(content).digest() != checksum:
            raise ValueError("the cached kernel is damaged")
        return super().rebuild(context, pickle.loads(content))


class _KernelCache(caching.FunctionCache):
    """A cache that only saves time: a kernel that is stale, damaged or cannot be stored is compiled again."""

    _impl_class = _Checksummed

    def __init__(self, function: Callable[..., Any]) -> None:
        self.source = _source_hash(_package_of(Path(function.__code__.co_filename)))
        theirs = _CONFIG.CACHE_DIR
        _CONFIG.CACHE_DIR = str(
            Path(theirs or platformdirs.user_cache_path("goforest"), "kernels", self.source)
        )
        try:
            super().__init__(function)
        finally:
            _CONFIG.CACHE_DIR = theirs

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba turns to a folder of its own if ours is read-only, so the folder's name is not enough.
        return super()._index_key(signature, codegen), self.source

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's own method first imports all that compiling needs, which takes longer than loading.
            return self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _KernelCache(function)
    return compiled


def is_compiled(compiled: Any) -> bool:
    """Whether a kernel is in memory or in the cache, for any arguments."""
    try:
        return bool(compiled.overloads or compiled._cache._cache_file._load_index())
    except Exception:  # a damaged pickle can raise anything
        return False


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, inlined into them."""
    return inlined(function, lambda _arguments: function)


def hook(declaration: Callable[..., Any]) -> Any:
    """A step whose body depends on the named tuple that is its first argument; `implements` gives it one."""
    bodies: dict[type, Callable[..., Any]] = {}
    declared = inlined(declaration, lambda arguments: bodies[arguments[0].instance_class])
    declared.bodies = bodies
    return declared


def implements(declared: Any, rule_type: type) -> Callable[[Callable[..., Any]], Any]:
    """Make the decorated function the body of a hook where its first argument is a `rule_type` tuple."""
    return lambda function: declared.bodies.setdefault(rule_type, function)
