#!/usr/bin/env python3
"""Usage: tools/figures.py [RESULTS.jsonl...]

Merges the output of tools/measure into docs/figures/results.jsonl, where a result replaces an earlier one of the same
problem. Then remakes the plot, and each table that the README or a page marks with <!-- table: NAME -->.
"""

import json
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib import pyplot

ROOT = Path(__file__).resolve().parent.parent
STORE = ROOT / "docs/figures/results.jsonl"
ORDERS = (512, 1024, 2048, 3072, 4096, 8192, 16384, 32768)
CPU_ONLY = "GPUS=0"
UNUSUAL_MATRICES = ("clustered", "separated", "irregular", "ill-conditioned")
FACTORIZATIONS = {"cholesky": "Cholesky", "lu": "LU", "qr": "QR"}

Result = dict[str, Any]
Table = list[list[str]]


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


def problem_of(result: Result) -> Problem:
    unusual = result["matrix"] if result["matrix"].startswith(UNUSUAL_MATRICES) else ""
    settings = [f"{name.removeprefix('TILEWAVE_')}={value}" for name, value in result.get("settings", {}).items()]
    chosen = " ".join(setting for setting in settings if setting != "PROFILE=none")
    fp64 = "fp64" in result.get("path", "")
    ranks = len(result.get("rank_peak_bytes") or [])
    return Problem(result["routine"], result["n"], result["precision"], result["memory"], unusual, chosen, fp64, ranks)


Results = dict[Problem, Result]


def read(paths: Iterable[Path]) -> Results:
    results = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    for result in results:
        if result.get("failures"):
            sys.exit(f"{problem_of(result)} failed its checks: {result['failures']}")
    return {problem_of(result): result for result in results}


def number(value: float | None) -> str:
    return "" if value is None else f"{value:#.3g}".rstrip(".")


def times(result: Result) -> list[str]:
    peer = result["peer_seconds"]
    return [number(result["seconds"]), number(peer), number(peer and peer / result["seconds"])]


def comparison(results: Results, peer: str, rows: list[tuple[str, Problem]]) -> Table:
    table = [["Problem", "n", "Tilewave, s", f"{peer}, s", "Speed-up", "Residual", "Orthogonality"]]
    for label, problem in rows:
        result = results[problem]
        errors = [number(result["residual"]), number(result.get("orthogonality"))]
        table.append([label, str(problem.n), *times(result), *errors])
    return table


def eigensolver(results: Results) -> Table:
    kinds = {"eigvals": "Values", "eig": "All vectors", "eig-subset": "Lowest tenth, with vectors"}
    rows = [(label, Problem(routine, n)) for routine, label in kinds.items() for n in (16384, 32768)]
    rows += [
        ("Generalized, all vectors", Problem("eig-general", 16384)),
        ("Double complex, all vectors", Problem("eig", 16384, precision="z")),
        ("Single, all vectors", Problem("eig", 16384, precision="s")),
        ("Heavy deflation (`clustered`)", Problem("eig", 16384, matrix="clustered")),
        ("Almost none (`separated`)", Problem("eig", 16384, matrix="separated")),
    ]
    return comparison(results, "cuSOLVER", rows)


def orders(results: Results) -> Table:
    table = [["n", "Values: path", "s", "cuSOLVER", "Speed-up", "Vectors: path", "s", "cuSOLVER", "Speed-up"]]
    for n in ORDERS[:-2]:
        both = [results[Problem(routine, n)] for routine in ("eigvals", "eig")]
        table.append([str(n), *(cell for result in both for cell in [result["path"].split("/")[0], *times(result)])])
    return table


def stages(results: Results) -> Table:
    columns = {
        "Vectors, 16384": results[Problem("eig", 16384)],
        "Vectors, 32768": results[Problem("eig", 32768)],
        "Values, 32768": results[Problem("eigvals", 32768)],
        "Tenth, 32768": results[Problem("eig-subset", 32768)],
        "CPU, vectors, 8192": results[Problem("eig", 8192, memory="pageable", settings=CPU_ONLY)],
        "CPU, values, 8192": results[Problem("eigvals", 8192, memory="pageable", settings=CPU_ONLY)],
    }
    names = columns["Vectors, 16384"]["stages"]
    rows = [[name, *(number(result["stages"].get(name)) for result in columns.values())] for name in names]
    return [["Stage", *columns], *rows, ["whole call", *(number(result["seconds"]) for result in columns.values())]]


def memory(results: Results) -> Table:
    rows = {
        "On the GPU": Problem("eig", 32768),
        "Pageable host memory": Problem("eig", 32768, memory="pageable"),
        "Pageable, too large for cuSOLVER": Problem("eig", 50000, memory="pageable"),
        "Pageable, capped at 1.5 n²": Problem("eig", 16384, memory="pageable", settings="GPU_MEMORY=3072MiB"),
    }
    table = [["Input and result", "n", "Seconds", "Peak GPU memory, n²", "cuSOLVER's", "Residual", "Orthogonality"]]
    fields = ("seconds", "gpu_peak_n2", "peer_gpu_peak_n2", "residual", "orthogonality")
    for label, problem in rows.items():
        table.append([label, str(problem.n), *(number(results[problem][field]) for field in fields)])
    return table


def cpu(results: Results) -> Table:
    kinds = {"eigvals": "Values", "eig": "All vectors"}
    rows = [(label, Problem(routine, 8192, memory="pageable", settings=CPU_ONLY)) for routine, label in kinds.items()]
    return comparison(results, "`dsyevd`", rows)


def factorizations(results: Results) -> Table:
    rows = [(label, Problem(routine, n)) for routine, label in FACTORIZATIONS.items() for n in (16384, 32768)]
    rows.append(("Mixed solve, condition number 10³", Problem("solve-mixed", 32768)))
    return [row[:-1] for row in comparison(results, "cuSOLVER", rows)]


def fallback(results: Results) -> Table:
    fallen, plain = (
        results[Problem("solve-mixed", 32768, matrix=matrix, fp64=True)]["seconds"]
        for matrix in ("ill-conditioned", "")
    )
    return [
        ["Mixed solve that falls back, s", "Plain solve, s", "Ratio"],
        [*map(number, (fallen, plain, fallen / plain))],
    ]


def factorizations_from_host(results: Results) -> Table:
    table = [["", "Pinned, s", "Over the time on the GPU", "Pageable, s", "cuSOLVER, s", "Speed-up"]]
    for routine, label in FACTORIZATIONS.items():
        device, pinned, pageable = (
            results[Problem(routine, 32768, memory=m)] for m in ("device", "pinned", "pageable")
        )
        table.append(
            [label, number(pinned["seconds"]), number(pinned["seconds"] / device["seconds"]), *times(pageable)]
        )
    return table


def factorizations_capped(results: Results) -> Table:
    table = [["", "Cap, n²", "Peak GPU memory, n²", "Seconds", "Share of the uncapped rate"]]
    for routine, label in FACTORIZATIONS.items():
        share = 0.25 if routine == "cholesky" else 0.5
        free = results[Problem(routine, 32768, memory="pinned")]
        capped = results[Problem(routine, 32768, memory="pinned", settings=f"GPU_MEMORY={share * 8192:.0f}MiB")]
        kept = free["seconds"] / capped["seconds"]
        table.append([label, str(share), number(capped["gpu_peak_n2"]), number(capped["seconds"]), f"{kept:.0%}"])
    return table


def factorizations_on_cpu(results: Results) -> Table:
    rows = [
        (label, Problem(name, 16384, memory="pageable", settings=CPU_ONLY)) for name, label in FACTORIZATIONS.items()
    ]
    return [row[:-1] for row in comparison(results, "LAPACK", rows)]


def distributed(results: Results) -> Table:
    table = [["Problem", "Ranks", "Seconds", "Over one process", "Largest rank, MB", "Share", "ScaLAPACK, s"]]
    for routine, label in (("cholesky", "Cholesky"), ("eig", "All eigenvectors")):
        runs = [results[Problem(routine, 8192, memory="pageable", settings=CPU_ONLY, ranks=k)] for k in (1, 4, 16)]
        peaks = [max(run["rank_peak_bytes"]) for run in runs]
        for run, peak in zip(runs, peaks, strict=True):
            time = [number(run["seconds"]), number(run["seconds"] / runs[0]["seconds"])]
            size = [f"{peak / 1e6:.0f}", f"{peak / peaks[0]:.0%}"]
            table.append([label, str(run["ranks"]), *time, *size, number(run["peer_seconds"])])
    return table


def sparse(results: Results) -> Table:
    table = [["Matrix", "Entries", "Product, ms", "cuSPARSE, ms", "Speed-up", "Share of a copy's bandwidth"]]
    table[0] += ["CG iteration, ms", "Its tasks, ms"]
    for result in (results[problem] for problem in results if problem.routine == "spmv"):
        ours, peer, iteration, tasks = (
            number(1e3 * result[field] if field in result else None)
            for field in ("seconds", "peer_seconds", "cg_iteration_seconds", "cg_kernel_seconds")
        )
        share = f"{result['bytes_per_second'] / result['copy_bytes_per_second']:.0%}"
        table.append([f"`{result['matrix']}`", str(result["entries"]), ours, peer, times(result)[2], share])
        table[-1] += [iteration, tasks]
    return table


def interfaces(results: Results) -> Table:
    rows = {
        ("`tilewave.eigh` on a PyTorch tensor", "`torch.linalg.eigh`"): Problem("python-eigh", 16384),
        ("A C program's `dsyevd` with the preload", "Without it"): Problem("dsyevd", 8192, memory="pageable"),
    }
    table = [["Call", "n", "Peer", "First call, s", "Second call, s", "Peer, s", "Speed-up"]]
    for (ours, peer), problem in rows.items():
        table.append([ours, str(problem.n), peer, number(results[problem]["first_seconds"]), *times(results[problem])])
    return table


def overheads(results: Results) -> Table:
    result = results[Problem("eig", 16384)]
    fields = ("startup_seconds", "first_seconds", "seconds", "traced_seconds")
    return [
        ["Starting the runtime, s", "First call, s", "Later calls, s", "A traced call, s"],
        [number(result[field]) for field in fields],
    ]


def policies(results: Results) -> Table:
    table = [["`TILEWAVE_SCHED`", "Eigenvectors, s", "Cholesky, s"]]
    for name in ("tilewave", "dmdas", "prio", "lws"):
        both = [Problem(routine, 16384, memory="pinned", settings=f"SCHED={name}") for routine in ("eig", "cholesky")]
        table.append([f"`{name}`", *(number(results[problem]["seconds"]) for problem in both)])
    return table


def cpu_share(results: Results) -> Table:
    shares = {"0": "", "0.02": "CPU_SHARE=0.02"}
    rows = [[share, number(results[Problem("eig", 8192, settings=text)]["seconds"])] for share, text in shares.items()]
    return [["`TILEWAVE_CPU_SHARE`", "Eigenvectors at n = 8192, s"], *rows]


def headline(results: Results) -> Table:
    return [row[:5] for row in eigensolver(results) if row[1] in ("n", "32768")]


TABLES = (
    headline,
    eigensolver,
    orders,
    stages,
    memory,
    cpu,
    factorizations,
    fallback,
    factorizations_from_host,
    factorizations_capped,
    factorizations_on_cpu,
    distributed,
    sparse,
    interfaces,
    overheads,
    policies,
    cpu_share,
)


def rewrite_tables(page: Path, results: Results) -> None:
    def as_markdown(marked: re.Match[str]) -> str:
        head, *rows = {make.__name__: make for make in TABLES}[marked["name"]](results)
        lines = [f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]]
        return "\n".join([marked["marker"], *lines, ""])

    page.write_text(re.sub(r"(?P<marker><!-- table: (?P<name>\w+) -->)\n(\|.*\n)*", as_markdown, page.read_text()))


def plot(results: Results, path: Path) -> None:
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for routine, label in (("eigvals", "Eigenvalues"), ("eig", "Eigenvalues and vectors")):
        speedups = [results[Problem(routine, n)]["speedup"] for n in ORDERS]
        axes.plot(ORDERS, speedups, marker="o", label=label)
        axes.annotate(f"{speedups[-1]:.1f}", (ORDERS[-1], speedups[-1]), (-26, 2), textcoords="offset points")
    axes.margins(y=0.1)
    axes.axhline(1, color="grey", linestyle="--", label="cuSOLVER")
    axes.set(xscale="log", ylim=0, xlabel="Order of the matrix", ylabel="Speed-up over cuSOLVER")
    axes.set_title(f"Symmetric eigenproblem in double precision, {results[Problem('eig', ORDERS[-1])]['gpu']}")
    axes.set_xticks(ORDERS, [str(n) for n in ORDERS])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120, metadata={"Software": None})


def main() -> None:
    results = read([STORE, *map(Path, sys.argv[1:])])
    STORE.write_text("".join(json.dumps(result) + "\n" for result in results.values()))
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        rewrite_tables(page, results)
    plot(results, STORE.with_name("eigensolver.png"))


if __name__ == "__main__":
    main()
