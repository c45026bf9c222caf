"""Puts a recorder between Triton's callers and its launches."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import triton
from triton.compiler import CompiledKernel
from triton.runtime.autotuner import Autotuner
from triton.runtime.interpreter import InterpretedFunction
from triton.runtime.jit import JITFunction

from .call import Call
from .recorder import Recorder
from .settings import SettingsError

OLDEST_TRITON = (3, 6)

Function = Callable[..., Any]


class ThreadState(threading.local):
    #: The innermost autotuner that is running, with its arguments and keywords.
    tuning: tuple[Any, tuple[Any, ...], dict[str, Any]] | None = None
    benchmarking = False
    #: A launch only returns its Call.
    peeking = False

    @contextlib.contextmanager
    def having(self, name: str, value: Any) -> Iterator[None]:
        old = getattr(self, name)
        setattr(self, name, value)
        try:
            yield
        finally:
            setattr(self, name, old)


class Hooks:
    """Each method wraps one of Triton's."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._state = ThreadState()

    def kernel_run(self, run: Function) -> Function:
        def launcher(call: Call) -> Any:
            return run(call.kernel, **call.arguments, **call.options, grid=call.grid, warmup=False)

        def hooked(kernel: Any, /, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
            def launch() -> Any:
                return run(kernel, *args, grid=grid, warmup=warmup, **kwargs)

            if warmup or (self._state.benchmarking and not self._recorder.settings.all_configs):
                return launch()
            try:
                call = Call.bind(kernel, args, kwargs, grid, launcher)
            except TypeError:
                return launch()  # so that the error is Triton's
            return call if self._state.peeking else self._recorder.record(call, launch, self._other_configs)

        return hooked

    def compiled_getitem(self, getitem: Function) -> Function:
        """For callers that keep the kernel from `warmup` and launch that."""

        def hooked(compiled: Any, grid: Any) -> Function:
            runner: Function = getitem(compiled, grid)
            kernel = getattr(compiled.src, "fn", None)

            def launcher(call: Call) -> Any:
                plain_run = JITFunction.run.unhooked
                return plain_run(kernel, **call.arguments, **call.options, grid=call.grid, warmup=False)

            def hooked_runner(*args: Any, **kwargs: Any) -> None:
                def launch() -> Any:
                    runner(*args, **kwargs)
                    return compiled

                if not isinstance(kernel, JITFunction) or len(args) != len(kernel.params):
                    launch()
                    self._recorder.miss(
                        compiled.name, "it was launched precompiled, without all its arguments"
                    )
                    return
                # An option that is also a parameter is among the arguments already.
                names = (name for name in ("num_warps", "num_stages") if name not in kernel.arg_names)
                options = {name: getattr(compiled.metadata, name) for name in names}
                self._recorder.record(Call.bind(kernel, args, options, grid, launcher), launch)

            return hooked_runner

        return hooked

    def tuner_run(self, run: Function) -> Function:
        def hooked(tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            with self._state.having("tuning", (tuner, args, kwargs)):
                return run(tuner, *args, **kwargs)

        return hooked

    def tuner_bench(self, bench: Function) -> Function:
        def hooked(tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            with self._state.having("benchmarking", True):
                return bench(tuner, *args, **kwargs)

        return hooked

    def _other_configs(self) -> Iterator[tuple[str, Call]]:
        if self._state.tuning is None or self._state.benchmarking:
            return
        tuner, args, kwargs = self._state.tuning
        for config in tuner.prune_configs(kwargs):
            # A hook prepares memory or descriptors for its own configuration.
            if config is tuner.best_config or config.pre_hook:
                continue
            # Through the tuner's own function, so that heuristics see the configuration.
            with self._state.having("peeking", True):
                call = tuner.fn.run(*args, **kwargs, **config.all_kwargs())
            yield ", ".join(f"{name}={value}" for name, value in config.all_kwargs().items()), call


@contextlib.contextmanager
def intercept_launches(recorder: Recorder) -> Iterator[None]:
    if tuple(map(int, triton.__version__.split(".")[:2])) < OLDEST_TRITON:
        raise SettingsError(f"capturing needs Triton 3.6 or later, and this is {triton.__version__}")
    if hasattr(JITFunction.run, "unhooked"):
        raise SettingsError("launches are already being captured, and captures do not nest")
    hooks = Hooks(recorder)
    with contextlib.ExitStack() as stack:
        for owner, name, wrap in (
            (JITFunction, "run", hooks.kernel_run),
            (InterpretedFunction, "run", hooks.kernel_run),
            (CompiledKernel, "__getitem__", hooks.compiled_getitem),
            (Autotuner, "run", hooks.tuner_run),
            (Autotuner, "_bench", hooks.tuner_bench),
        ):
            original = getattr(owner, name)
            hooked = wrap(original)
            vars(hooked)["unhooked"] = original
            stack.enter_context(mock.patch.object(owner, name, hooked))
        yield
