"""Checks the CUDA recordings and the float64 models against PyTorch, so that no kernel is its own witness.

    build/kernel_cases --dump=DIR && python tests/kernels/check_with_pytorch.py DIR

Each case's inputs come from the dump. Where the contract is exact, PyTorch's own operations must give the
recorded bits; elsewhere the recording must be within the contract of PyTorch's float64 result. It uses a GPU
if there is one.
"""

import argparse
import collections
import re
import sys
from pathlib import Path

import torch
from pytorch_references import Case, reference_outputs
from safetensors import safe_open

INTEGER_OF_SIZE = {1: torch.int8, 2: torch.int16, 4: torch.int32}


def bits(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.contiguous().view(INTEGER_OF_SIZE[tensor.element_size()]).long()


def same_bits(a: torch.Tensor, b: torch.Tensor) -> bool:
    """NaNs count as equal, since devices differ in their payloads."""
    both_nan = a.double().isnan() & b.double().isnan()
    return a.dtype == b.dtype and bool(((bits(a) == bits(b)) | both_nan).all())


def rank_of(tensor: torch.Tensor) -> torch.Tensor:
    codes = bits(tensor)
    return torch.where(codes < 0, -(codes + 2 ** (8 * tensor.element_size() - 1)), codes)


def disagreement(
    recorded: torch.Tensor, model: torch.Tensor, theirs: torch.Tensor, tolerance: str
) -> str | None:
    if not recorded.shape == model.shape == theirs.shape:
        return f"the shapes are {recorded.shape}, {model.shape} and {theirs.shape}"
    if tolerance == "exact":
        if not same_bits(model.to(theirs.dtype), theirs):
            return "the model has other bits than PyTorch"
        return None if same_bits(recorded, theirs) else "the recording has other bits than PyTorch"
    if not torch.allclose(model, theirs, rtol=1e-9, atol=1e-12):
        return f"the model is {(model - theirs).abs().max():.3g} from PyTorch"
    bound = {key: float(value) for key, value in re.findall(r"(\w+): ([^,}]+)", tolerance)}
    if "ulp" in bound:
        within = bool(((rank_of(recorded) - rank_of(theirs.to(recorded.dtype))).abs() <= bound["ulp"]).all())
    else:
        within = torch.allclose(recorded.double(), theirs, rtol=bound["rtol"], atol=bound["atol"])
    return None if within else f"the recording is not within {tolerance} of PyTorch"


def check_dump(path: Path, root: Path, device: str) -> tuple[str, list[str]]:
    """The case's name, and what is wrong with it."""
    with safe_open(path, "pt") as dump:
        facts = dump.metadata()
        tensors = {key: dump.get_tensor(key) for key in dump.keys()}
    name = facts["case"]
    inputs = {key[6:]: value.to(device) for key, value in tensors.items() if key.startswith("input:")}
    theirs = reference_outputs(Case(name, inputs))
    outputs = [key[6:] for key in tensors if key.startswith("model:")]
    problems = [] if outputs else [f"{name}: the dump has no output to compare"]
    with safe_open((root / facts["source"]).with_suffix(".cuda.safetensors"), "pt") as recordings:
        for output in outputs:
            recorded = recordings.get_tensor(f"{name}:{output}")
            problem = disagreement(
                recorded, tensors[f"model:{output}"], theirs[output].cpu(), facts[f"tolerance:{output}"]
            )
            if problem:
                problems.append(f"{name}, {output}: {problem}")
    return name, problems


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dumps", type=Path)
    parser.add_argument(
        "--root", type=Path, default=Path(__file__).parents[2], help="the project with the recordings"
    )
    arguments = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"

    agreeing: collections.Counter[str] = collections.Counter()
    dumps = sorted(arguments.dumps.glob("*.safetensors"))
    for path in dumps:
        name, problems = check_dump(path, arguments.root, device)
        agreeing[name.split(".")[0]] += not problems
        for problem in problems:
            print(problem)
    where = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    print(", ".join(f"{suite} {count}" for suite, count in agreeing.items()))
    print(f"{agreeing.total()} of {len(dumps)} cases agree with PyTorch {torch.__version__} on {where}")
    return 0 if dumps and agreeing.total() == len(dumps) else 1


if __name__ == "__main__":
    sys.exit(main())
