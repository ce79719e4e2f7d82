"""Times NumPy's eigh and svd as JSON lines. It does not call Tilewave: run it with and without the drop-in."""

import argparse
import json
import os
import statistics
import sys
import time
from typing import Any

import numpy as np


def errors(routine: str, a: Any, result: Any) -> tuple[float, float]:
    """The residual and the loss of orthogonality on a few random vectors, in units of n·eps."""
    if routine == "eigh":
        values, left = result
        right = left
    else:
        left, values, right = result[0], result[1], result[2].T
    x = np.random.default_rng(1).standard_normal((len(a), 4))
    unit = len(a) * np.finfo(a.dtype).eps * np.linalg.norm(x)
    residual = np.linalg.norm(a @ (right @ x) - left @ (values[:, None] * x)) / np.abs(values).max()
    loss = max(float(np.linalg.norm(q.T @ (q @ x) - x)) for q in (left, right))
    return float(residual / unit), float(loss / unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=8192, help="the matrix's order")
    parser.add_argument("--repeats", type=int, default=0, help="timed calls after the first; their median counts")
    options = parser.parse_args()
    general = np.random.default_rng(0).uniform(-1, 1, (options.n, options.n))
    for routine, a in (("eigh", general + general.T), ("svd", general)):
        seconds = []
        for _ in range(1 + options.repeats):
            start = time.perf_counter()
            result = getattr(np.linalg, routine)(a)
            seconds.append(time.perf_counter() - start)
            residual, loss = errors(routine, a, result)
            if not (residual <= 30 and loss <= 30):
                sys.exit(f"{routine} has a residual of {residual} and an orthogonality of {loss}, but 30 is the limit")
        figures = {
            "routine": f"numpy-{routine}" + ("-preloaded" if "tilewave" in os.environ.get("LD_PRELOAD", "") else ""),
            "n": options.n,
            "precision": "d",
            "memory": "pageable",
            "numpy_version": np.__version__,
            "first_seconds": seconds[0],
            "seconds": statistics.median(seconds[1:] or seconds),
            "residual": residual,
            "orthogonality": loss,
        }
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
