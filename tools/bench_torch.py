"""Times tilewave.eigh beside torch.linalg.eigh in a program that already holds tensors. Prints one JSON line.

For a cold first call, name an empty folder in TILEWAVE_CACHE.
"""

import argparse
import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tilewave  # First, so that the cuSOLVER on the loader's path serves PyTorch too.
import torch


def timed(solver: Callable[[Any], Any], a: Any) -> tuple[float, Any]:
    wait = torch.cuda.synchronize if a.is_cuda else lambda: None
    wait()
    start = time.perf_counter()
    result = solver(a)
    wait()
    return time.perf_counter() - start, result


def in_n_eps(error: Any, scale: float) -> float:
    return float(torch.linalg.matrix_norm(error, 1) / (len(error) * torch.finfo(error.dtype).eps * scale))


def cusolver_of_torch() -> str:
    """The version that PyTorch's linear algebra is bound to, which need not be the one that it ships."""
    get_property = ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libtorch_cuda_linalg.so")).cusolverGetProperty
    parts = [ctypes.c_int() for _ in ("major", "minor", "patch")]
    for kind, part in enumerate(parts):
        get_property(kind, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=16384, help="the matrix's order")
    parser.add_argument("--repeat", type=int, default=3, help="timed calls after the first; their median counts")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="where the tensors lie")
    options = parser.parse_args()
    on_gpu = options.device == "cuda"
    if options.n < 1 or options.repeat < 1:
        parser.error("--n and --repeat must be at least 1")
    if on_gpu and not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU")

    torch.manual_seed(0)
    a = torch.rand((options.n, options.n), dtype=torch.float64, device=options.device) - 0.5
    a = a + a.T
    held = [a, torch.rand(1 << 24, device=options.device)]
    copies_on_host = [tensor.cpu().clone() for tensor in held]

    first_seconds, (values, vectors) = timed(tilewave.eigh, a)
    seconds = statistics.median(timed(tilewave.eigh, a)[0] for _ in range(options.repeat))
    if not all(torch.equal(tensor.cpu(), copy) for tensor, copy in zip(held, copies_on_host, strict=True)):
        sys.exit("a tensor changed during tilewave.eigh")

    tilewave.release_gpu_memory()
    residual = in_n_eps(a @ vectors - vectors * values, float(torch.linalg.matrix_norm(a, 1)))
    orthogonality = in_n_eps(vectors.T @ vectors - torch.eye(options.n, dtype=a.dtype, device=a.device), 1)
    if not (residual <= 30 and orthogonality <= 30):
        sys.exit(f"the residual is {residual} and the orthogonality {orthogonality} times n·eps, but 30 is the limit")

    timed(torch.linalg.eigh, a)  # The peer's first call does not count either.
    peer_seconds = statistics.median(timed(torch.linalg.eigh, a)[0] for _ in range(options.repeat))
    figures = {
        "routine": "python-eigh",
        "n": options.n,
        "rows": options.n,
        "batch": 1,
        "precision": "d",
        "memory": "device" if on_gpu else "pageable",
        "matrix": "symmetric",
        "first_seconds": first_seconds,
        "seconds": seconds,
        "peer": "torch.linalg.eigh",
        "peer_routine": "syevd",
        "peer_version": cusolver_of_torch() if on_gpu else None,
        "torch_version": torch.__version__,
        "peer_seconds": peer_seconds,
        "residual": residual,
        "orthogonality": orthogonality,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
