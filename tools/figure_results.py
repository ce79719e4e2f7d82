"""Reads the benchmarks' JSON lines, and tells which problem each is of."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

UNUSUAL_MATRICES = ("clustered", "separated", "irregular", "well-conditioned", "ill-conditioned", "decaying")
LEAST_CUSOLVER = (12, 4, 2)

Result = dict[str, Any]


@dataclass(frozen=True)
class Problem:
    routine: str
    n: int
    precision: str = "d"
    memory: str = "device"
    matrix: str = ""  # Empty for the routine's usual one.
    settings: str = ""
    fp64: bool = False  # Whether a mixed solve ended in plain double precision.
    ranks: int = 0  # Under mpirun.
    older_peer: bool = False  # Whether it ran against a cuSOLVER before LEAST_CUSOLVER.
    batch: int = 1
    tall: bool = False
    on_grid: bool = False  # Whether --grid was given.
    direct: bool = False  # Whether MPI carried messages from GPU to GPU.


class Outdated(Exception):
    pass


def release_of(result: Result) -> tuple[int, ...]:
    """The peer's, if it is cuSOLVER or rests on it."""
    rests_on_it = result.get("peer") == "cuSOLVER" or result["routine"].startswith("python-")
    uses_cusolver = rests_on_it and result.get("peer_version")
    return tuple(map(int, result["peer_version"].split("."))) if uses_cusolver else ()


def problem_of(result: Result) -> Problem:
    unusual = result["matrix"] if result.get("matrix", "").startswith(UNUSUAL_MATRICES) else ""
    settings = [f"{name.removeprefix('TILEWAVE_')}={value}" for name, value in result.get("settings", {}).items()]
    chosen = " ".join(setting for setting in settings if setting != "PROFILE=none")
    fp64 = "fp64" in result.get("path", "")
    ranks = len(result.get("rank_peak_bytes") or [])
    older = () < release_of(result) < LEAST_CUSOLVER
    basics = (result["routine"], result["n"], result["precision"], result["memory"])
    tall = result.get("rows", 0) > result["n"]
    on_grid = bool(result.get("grid"))
    direct = "messages by CUDA-aware MPI" in result.get("kernels", [])
    return Problem(*basics, unusual, chosen, fp64, ranks, older, result.get("batch", 1), tall, on_grid, direct)


Results = dict[Problem, Result]


def read(paths: Iterable[Path]) -> Results:
    results = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    for result in results:
        if result.get("failures"):
            sys.exit(f"{problem_of(result)} failed its checks: {result['failures']}")
    return {problem_of(result): result for result in results}
