"""Times a function beside PyTorch's, with default arguments, in a program that holds tensors. Prints JSON lines.

For a cold first call, name an empty folder in TILEWAVE_CACHE.
"""

import argparse
import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tilewave  # First, so that the cuSOLVER on the loader's path serves PyTorch too.
import torch

PEER_ROUTINES = {"eigh": "syevd", "solve": "getrf", "cholesky": "potrf", "qr": "geqrf", "lstsq": "geqrf"}
TALL = ("qr", "lstsq")


def timed(solver: Callable[..., Any], arguments: list[Any]) -> tuple[float, Any]:
    wait = torch.cuda.synchronize if arguments[0].is_cuda else lambda: None
    wait()
    start = time.perf_counter()
    result = solver(*arguments)
    wait()
    return time.perf_counter() - start, result


def make_arguments(routine: str, rows: int, n: int, device: str) -> list[Any]:
    torch.manual_seed(0)
    a = torch.rand((rows, n), dtype=torch.float64, device=device) - 0.5
    if routine in ("eigh", "cholesky"):
        a = a + a.T
    if routine == "cholesky":
        a.diagonal().add_(n)
    return [a, torch.rand(rows, dtype=a.dtype, device=device)] if routine in ("solve", "lstsq") else [a]


def in_n_eps(error: Any, scale: float, n: int) -> float:
    return float(torch.linalg.norm(error, 1) / (n * torch.finfo(error.dtype).eps * scale))


def errors_of(routine: str, arguments: list[Any], result: Any) -> tuple[float, float | None]:
    """The residual, and the loss of orthogonality if there is a basis."""
    a = arguments[0]
    rows, n = a.shape
    norm = float(torch.linalg.norm(a, 1))
    if routine == "solve":
        return in_n_eps(a @ result - arguments[1], norm * float(torch.linalg.norm(result, 1)), n), None
    if routine == "lstsq":
        normal = a.T @ (a @ result[0] - arguments[1])
        return in_n_eps(normal, norm * float(torch.linalg.norm(arguments[1], float("inf"))), rows), None
    if routine == "cholesky":
        return in_n_eps(result.T @ result - a, norm, n), None
    basis = result[1] if routine == "eigh" else result[0]
    error = a @ basis - basis * result[0] if routine == "eigh" else basis @ result[1] - a
    overlaps = basis.T @ basis - torch.eye(n, dtype=a.dtype, device=a.device)
    return in_n_eps(error, norm, rows), in_n_eps(overlaps, 1, rows)


def cusolver_of_torch() -> str:
    """The version that PyTorch's linear algebra is bound to, which need not be the one that it ships."""
    get_property = ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libtorch_cuda_linalg.so")).cusolverGetProperty
    parts = [ctypes.c_int() for _ in ("major", "minor", "patch")]
    for kind, part in enumerate(parts):
        get_property(kind, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def measure(routine: str, rows: int, n: int, device: str, repeat: int) -> dict[str, Any]:
    arguments = make_arguments(routine, rows, n, device)
    held = [*arguments, torch.rand(1 << 24, device=device)]
    copies_on_host = [tensor.cpu().clone() for tensor in held]
    ours = partial(tilewave.qr, mode="economic") if routine == "qr" else getattr(tilewave, routine)
    first_seconds, result = timed(ours, arguments)
    seconds = statistics.median(timed(ours, arguments)[0] for _ in range(repeat))
    if not all(torch.equal(tensor.cpu(), copy) for tensor, copy in zip(held, copies_on_host, strict=True)):
        sys.exit(f"a tensor changed during tilewave.{routine}")

    tilewave.release_gpu_memory()
    residual, orthogonality = errors_of(routine, arguments, result)
    if not (residual <= 30 and (orthogonality is None or orthogonality <= 30)):
        sys.exit(f"the residual is {residual} and the orthogonality {orthogonality} times n·eps, but 30 is the limit")

    peer = getattr(torch.linalg, routine)
    timed(peer, arguments)  # The peer's first call does not count either.
    return {
        "routine": f"python-{routine}",
        "n": n,
        "rows": rows,
        "batch": 1,
        "precision": "d",
        "memory": "device" if device == "cuda" else "pageable",
        "matrix": {"eigh": "symmetric", "cholesky": "spd"}.get(routine, "general"),
        "first_seconds": first_seconds,
        "seconds": seconds,
        "peer": f"torch.linalg.{routine}",
        "peer_routine": PEER_ROUTINES[routine],
        "peer_seconds": statistics.median(timed(peer, arguments)[0] for _ in range(repeat)),
        "peer_version": cusolver_of_torch() if device == "cuda" else None,
        "torch_version": torch.__version__,
        "residual": residual,
        "orthogonality": orthogonality,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--routine", choices=PEER_ROUTINES, nargs="+", default=["eigh"], help="qr forms the thin Q")
    parser.add_argument("--n", type=int, nargs="+", default=[16384], help="the orders, with a line for each")
    parser.add_argument("--rows", type=int, help="make the matrix of qr or lstsq this tall")
    parser.add_argument("--repeat", type=int, default=3, help="timed calls after the first; their median counts")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="where the tensors lie")
    options = parser.parse_args()
    if min(options.n) < 1 or options.repeat < 1:
        parser.error("--n and --repeat must be at least 1")
    if options.rows is not None and (not set(options.routine) <= set(TALL) or options.rows < max(options.n)):
        parser.error("--rows is for qr and lstsq, and must be at least --n")
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU")
    for routine in options.routine:
        for n in options.n:
            print(json.dumps(measure(routine, options.rows or n, n, options.device, options.repeat)), flush=True)


if __name__ == "__main__":
    main()
