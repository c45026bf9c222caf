"""From one launch on the device at hand to what each arch should run and produce."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence

from .arguments import Argument, kernel_arguments
from .call import Call
from .compiler import Code, CompileFailure, compile_calls
from .launch_file import Target
from .memory import Buffer
from .overrides import Variant, apply_overrides
from .reference import Observation, build_tensors, find_written, run_from
from .report import NotCaptured, NothingWritten
from .settings import LDS_BYTES, Override, Settings

#: The same launch under each other configuration of its autotuner, with the configuration in words.
Alternatives = Callable[[], Iterable[tuple[str, Call]]]


@dataclasses.dataclass
class Plan:
    variant: Variant
    code: Code | CompileFailure
    warnings: list[str] = dataclasses.field(default_factory=list)

    def arguments(self) -> list[Argument]:
        if isinstance(self.code, Code):
            return kernel_arguments(self.variant.amd, self.code)
        # Only the compiler knows the rest, and the launch fails before it needs them.
        return [Argument("tensor", name) for name in self.variant.reference.views()]


def plan_archs(
    call: Call, settings: Settings, overrides: Sequence[Override], alternatives: Alternatives
) -> dict[str, Plan]:
    def plan(call: Call, archs: Sequence[str]) -> dict[str, Plan]:
        variants = {arch: apply_overrides(call, arch, overrides, settings.tolerance) for arch in archs}
        codes = compile_calls({arch: variant.amd for arch, variant in variants.items()})
        return {arch: Plan(variants[arch], codes[arch]) for arch in archs}

    plans = plan(call, settings.archs)
    for arch, chosen in plans.items():
        if not isinstance(chosen.code, Code) or chosen.code.shared_bytes <= LDS_BYTES[arch]:
            continue
        for config, other in alternatives():
            if other.kernel is not call.kernel:
                break  # this launch was made by a hook of the tuned kernel
            candidate = plan(other, [arch])[arch]
            if isinstance(candidate.code, Code) and candidate.code.shared_bytes <= LDS_BYTES[arch]:
                candidate.warnings.append(
                    f"the autotuner's choice needs {chosen.code.shared_bytes} bytes of LDS, so on {arch} "
                    f"it would be dropped; recorded with the first configuration that fits ({config})"
                )
                plans[arch] = candidate
                break
    return plans


def classify_views(call: Call, plans: Iterable[Plan]) -> tuple[set[str], set[str]]:
    """The views that some arch's code may read, and those that it may write."""
    read: set[str] = set()
    written: set[str] = set()
    analysed = False
    for plan in plans:
        if not isinstance(plan.code, Code) or plan.code.accesses is None:
            continue
        analysed = True
        if plan.code.accesses.foreign_pointers:
            raise NotCaptured(
                "it goes through addresses that are not its tensor arguments, as from a table of pointers; "
                "they mean nothing on another device"
            )
        arguments = plan.arguments()
        read |= {arguments[position].value for position in plan.code.accesses.read}
        written |= {arguments[position].value for position in plan.code.accesses.written}
    return (read, written) if analysed else (set(call.views()), set())


def outputs_only_here(call: Call, buffers: list[Buffer], seen: Observation, used: set[str]) -> set[str]:
    """Views that AMD's code ignores and the launch wrote, over the same result of an autotuner's trial.
    Only floats are tried: the launch may read the others, as indices that must stay in range."""
    ignored = [
        buffer
        for buffer in buffers
        if not used & buffer.views.keys() and all(view.is_floating_point() for view in buffer.views.values())
    ]
    trial = Observation(seen.before, seen.after)
    find_written(call, buffers, trial, {buffer.name for buffer in ignored})
    return {view for buffer in ignored if trial.shows_write(buffer.name) for view in buffer.views}


def build_targets(
    call: Call, plans: dict[str, Plan], buffers: list[Buffer], seen: Observation
) -> dict[str, Target]:
    read, outputs = classify_views(call, plans.values())
    # What a kernel updates beyond a cropped buffer could not be restored after a second launch.
    repeatable = not any(b.cropped and b.views.keys() & read and b.views.keys() & outputs for b in buffers)
    observations = {id(call): (call, seen)}
    for plan in plans.values():
        other = plan.variant.reference
        if id(other) not in observations:
            if not repeatable:
                raise NotCaptured("it needs a second launch, but updates a storage beyond the launch limit")
            observations[id(other)] = other, Observation(seen.before, run_from(other, buffers, seen.before))
    for buffer in buffers:
        changed = any(not o.before[buffer.name].equal(o.after[buffer.name]) for _, o in observations.values())
        if changed and not outputs & buffer.views.keys():
            outputs |= buffer.views.keys()
    if repeatable:
        outputs |= outputs_only_here(call, buffers, seen, read | outputs)
    compiled = any(isinstance(plan.code, Code) for plan in plans.values())
    if not outputs and not compiled:
        outputs = set(call.views())  # the launch file is there to report the error
    if not any(buffer.size and outputs & buffer.views.keys() for buffer in buffers):
        raise NotCaptured("it writes to none of its tensors, so there is nothing to compare")
    write_only = {b.name for b in buffers if outputs & b.views.keys() and not read & b.views.keys()}
    for launched, observation in observations.values():
        if repeatable and any(plan.variant.reference is launched for plan in plans.values()):
            find_written(launched, buffers, observation, write_only)
    written = [b.name for b in buffers if b.size and outputs & b.views.keys()]
    idle = [name for name in written if not any(o.shows_write(name) for _, o in observations.values())]
    if compiled and idle == written:
        raise NothingWritten("it left its outputs as they were, so a kernel that does nothing would pass")
    doubts = [
        f"the launch left '{name}' as it was, perhaps from a run before; a missing write to it would pass"
        for name in idle
        if name not in seen.written
    ]

    targets = {}
    for arch, plan in plans.items():
        variant = plan.variant
        tensors = build_tensors(
            call, buffers, observations[id(variant.reference)][1], outputs, variant.dtypes
        )
        warnings = plan.warnings + doubts + tensors.warnings
        grid = dataclasses.replace(variant.amd, arguments=tensors_of(call, variant.amd)).grid_sizes()
        targets[arch] = Target(plan.code, grid, plan.arguments(), tensors, variant.tolerance, warnings)
    return targets


def tensors_of(call: Call, changed: Call) -> dict[str, object]:
    """The changed arguments with real tensors for stand-ins, since a grid function may ask for shapes."""
    views = {name.partition(".")[0] for name in call.views()}
    return {
        name: call.arguments[name] if name in views else value for name, value in changed.arguments.items()
    }
