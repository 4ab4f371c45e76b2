"""Functions that exist only inside the kernels that call them.

numba would optimise each such function and make machine code of it, do so again inside every caller, and repeat it all
for each constant that is passed. Here a function is translated once, and only the whole kernel is optimised.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from numba import extending, types
from numba.core import codegen, compiler, registry
from numba.core.datamodel import models

Body = Callable[..., Any]


class _Unoptimised(codegen.JITCodeLibrary):
    """LLVM code that waits to be linked into a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PassedWhole(models.TupleModel):
    """numba would pass a named tuple as the seven or more numbers of each of its arrays, one by one."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, _builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, _builder: Any, value: Any) -> Any:
        return value


@extending.register_model(types.NamedTuple)
def _model_of(manager: Any, kind: Any) -> Any:
    is_ours = kind.instance_class.__module__.startswith("goforest.")
    return (_PassedWhole if is_ours else models.TupleModel)(manager, kind)


@functools.cache
def _translated(body: Body, arguments: tuple[Any, ...]) -> Any:
    target: Any = registry.cpu_target
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    flags.nrt, flags.error_model = False, "numpy"
    library = _Unoptimised(target.target_context.codegen(), body.__qualname__)
    return compiler.compile_extra(
        target.typing_context, target.target_context, body, arguments, None, flags, {}, library
    )


def inlined(declaration: Body, body_for: Callable[[tuple[Any, ...]], Body]) -> Any:
    """What kernels call in place of `declaration`. `body_for` chooses its body by the types of the arguments."""

    def typed(_context: Any, *given: Any) -> Any:
        arguments = tuple(map(types.unliteral, given))
        done = _translated(body_for(arguments), arguments)

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            context.add_linking_libs([done.library])
            return context.call_internal(builder, done.fndesc, done.signature, values)

        return done.signature.return_type(*arguments), emit

    first = inspect.Parameter("_context", inspect.Parameter.POSITIONAL_ONLY)
    vars(typed)["__signature__"] = inspect.Signature(
        [first, *inspect.signature(declaration).parameters.values()]
    )
    typed.__name__, typed.__doc__ = declaration.__name__, declaration.__doc__
    return extending.intrinsic(typed)
