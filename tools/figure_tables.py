"""The tables of measurements in the docs. Each is a function of the results, and its name is the marker's."""

from collections.abc import Iterable

from figure_results import Outdated, Problem, Result, Results, release_of

ORDERS = (256, 512, 1024, 2048, 3072, 4096, 8192, 16384, 32768)
CPU_ONLY = "GPUS=0"
EIGENPROBLEMS = {"eigvals": "Values", "eig": "All vectors"}
SVD = {"svdvals": "Values", "svd": "Thin vectors"}
FACTORIZATIONS = {"cholesky": "Cholesky", "lu": "LU", "qr": "QR"}

Table = list[list[str]]


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def speedup(result: Result) -> str:
    """In bold where Tilewave is slower."""
    if result["peer_seconds"] is None:
        return ""
    ratio = result["peer_seconds"] / result["seconds"]
    return number(ratio) if ratio >= 1 else f"**{number(ratio)}**"


def times(result: Result, per_second: float = 1) -> list[str]:
    peer = result["peer_seconds"]
    return [number(per_second * result["seconds"]), number(peer and per_second * peer), speedup(result)]


def peer_of(rows: Iterable[Result]) -> str:
    """The name and version of the one peer that they all have."""
    peers = {(row["peer"], row.get("peer_version")) for row in rows}
    if len(peers) > 1 or ("cuSOLVER", None) in peers:
        raise Outdated(f"its peers are {peers}")
    return " ".join(filter(None, peers.pop()))


def routine_of(result: Result) -> str:
    return f"`{result['peer_routine']}`" if result.get("peer_routine") else ""


def without(table: Table, *headings: str) -> Table:
    return [[cell for heading, cell in zip(table[0], row, strict=True) if heading not in headings] for row in table]


def comparison(results: Results, rows: list[tuple[str, Problem]]) -> Table:
    peer = peer_of(results[problem] for _, problem in rows)
    table = [["Problem", "n", "Tilewave, s", f"{peer}, s", "Speed-up", "Peer's routine", "Residual", "Orthogonality"]]
    for label, problem in rows:
        result = results[problem]
        errors = [number(result["residual"]), number(result.get("orthogonality"))]
        table.append([label, str(problem.n), *times(result), routine_of(result), *errors])
    return table if any(routine_of(results[problem]) for _, problem in rows) else without(table, "Peer's routine")


def by_order(results: Results, routines: dict[str, str], sizes: Iterable[int] = ORDERS[:-2]) -> Table:
    """By default the orders below those of the main tables."""
    rows = {n: [results[Problem(routine, n)] for routine in routines] for n in sizes}
    peer = peer_of(result for row in rows.values() for result in row)
    table = [["n"]]
    for label, column in zip(routines.values(), zip(*rows.values(), strict=True), strict=True):
        names = " or ".join(dict.fromkeys(map(routine_of, column)))
        table[0] += [f"{label}, ms", f"{peer} {names}, ms", "Speed-up"]
    return table + [[str(n), *(cell for result in row for cell in times(result, 1e3))] for n, row in rows.items()]


def eigenproblems_at(*orders: int) -> list[tuple[str, Problem]]:
    kinds = EIGENPROBLEMS | {"eig-subset": "Lowest tenth, with vectors"}
    return [(label, Problem(routine, n)) for routine, label in kinds.items() for n in orders]


def eigensolver(results: Results) -> Table:
    rows = eigenproblems_at(16384, 32768)
    rows += [
        ("Generalized, all vectors", Problem("eig-general", 16384)),
        ("Double complex, all vectors", Problem("eig", 16384, precision="z")),
        ("Single, all vectors", Problem("eig", 16384, precision="s")),
        ("Heavy deflation (`clustered`)", Problem("eig", 16384, matrix="clustered")),
        ("Almost none (`separated`)", Problem("eig", 16384, matrix="separated")),
    ]
    return comparison(results, rows)


def older_peer(results: Results) -> Table:
    rows = [(label, Problem(routine, 16384, older_peer=True)) for routine, label in EIGENPROBLEMS.items()]
    return without(comparison(results, rows), "Residual", "Orthogonality")


def orders(results: Results) -> Table:
    table = by_order(results, EIGENPROBLEMS)
    paths = [[results[Problem(routine, n)]["path"].split("/")[0] for routine in EIGENPROBLEMS] for n in ORDERS[:-2]]
    cells = ["Path", *(", ".join(dict.fromkeys(both)) for both in paths)]
    return [[*row, cell] for row, cell in zip(table, cells, strict=True)]


def other_precisions(results: Results) -> Table:
    kinds = {"s": "Single, all vectors", "z": "Double complex, all vectors"}
    rows = [(label, Problem("eig", n, kind)) for kind, label in kinds.items() for n in (1024, 4096)]
    return comparison(results, rows)


def batches(results: Results) -> Table:
    shapes = sorted(
        {(problem.n, problem.batch) for problem in results if problem.batch > 1 and problem.routine == "eig"}
    )
    rows = [[results[Problem("eig", n, precision, batch=count)] for precision in "sd"] for n, count in shapes]
    peer = peer_of(result for row in rows for result in row)
    table = [["Order × count"]]
    for label in ("Single", "Double"):
        table[0] += [f"{label}, ms", f"{peer}, ms", "Speed-up"]
    table[0] += ["GPU memory over the peer's"]
    for (n, count), row in zip(shapes, rows, strict=True):
        share = max(result["gpu_peak_n2"] / result["peer_gpu_peak_n2"] for result in row)
        table.append([f"{n} × {count}", *(cell for result in row for cell in times(result, 1e3)), number(share)])
    return table


def svd(results: Results) -> Table:
    return by_order(results, SVD, (256, 512, 1024, 2048, 4096, 8192, 16384))


def other_svds(results: Results) -> Table:
    rows = [("Double complex", Problem("svd", n, "z")) for n in (1024, 4096)]
    rows += [
        ("Single", Problem("svd", 4096, "s")),
        ("Values that fall to 10⁻¹⁸ (`decaying`)", Problem("svd", 1024, matrix="decaying")),
        ("262144 rows", Problem("svd", 1024, tall=True)),
        ("A batch of 32", Problem("svd", 512, batch=32)),
    ]
    return comparison(results, rows)


def svd_stages(results: Results) -> Table:
    columns = {f"n = {n}": results[Problem("svd", n)] for n in (4096, 8192, 16384, 32768)}
    peaks = ["peak GPU memory, n²", *(number(result["gpu_peak_n2"]) for result in columns.values())]
    columns["16 cores, n = 8192"] = results[Problem("svd", 8192, memory="pageable", settings=CPU_ONLY)]
    return [*by_stage(columns), [*peaks, ""]]


def pivoted(results: Results) -> Table:
    ours, plain = (results[Problem(routine, 16384)]["seconds"] for routine in ("qr-pivoted", "qr"))
    return [["Pivoted QR, s", "Plain QR, s", "Ratio"], [*map(number, (ours, plain, ours / plain))]]


def small_calls(results: Results) -> Table:
    orders = (4, 32, 64, 128)
    table = [["Call", "Beside", *(f"n = {n}, µs" for n in orders)]]
    for memory, peer in (("pageable", "SciPy {}, on the CPU"), ("device", "PyTorch {}, on the GPU")):
        for routine in ("eigh", "solve", "cholesky", "lu_factor", "qr"):
            row = [results[Problem(f"small-{routine}", n, memory=memory)] for n in orders]
            cells = [f"{1e6 * r['seconds']:.0f} ({1e6 * (r['seconds'] - r['peer_seconds']):+.0f})" for r in row]
            table.append([f"`{routine}`", peer.format(row[0]["peer_version"].split("+")[0]), *cells])
    return table


def by_stage(columns: dict[str, Result]) -> Table:
    names = next(iter(columns.values()))["stages"]
    rows = [[name, *(number(result["stages"].get(name)) for result in columns.values())] for name in names]
    return [["Stage", *columns], *rows, ["whole call", *(number(result["seconds"]) for result in columns.values())]]


PRODUCT_RATE = 57e12
# In units of n³.
STAGE_FLOPS = {
    "dense to band": 4 / 3,
    "tridiagonal solve": 4 / 3,
    "apply chase reflectors": 2,
    "apply band reflectors": 2,
}


def stages(results: Results) -> Table:
    columns = {f"Vectors, {n}": results[Problem("eig", n)] for n in (4096, 8192, 16384, 32768)}
    columns["Values, 32768"] = results[Problem("eigvals", 32768)]
    columns["Tenth, 32768"] = results[Problem("eig-subset", 32768)]
    head, *rows = by_stage(columns)
    flops = {name: share * 32768**3 for name, share in STAGE_FLOPS.items()}
    flops["whole call"] = sum(flops.values())
    ideal = [number(flops[row[0]] / PRODUCT_RATE) if row[0] in flops else "" for row in rows]
    return [
        [*head, "Vectors, 32768, at a product's rate"],
        *([*row, time] for row, time in zip(rows, ideal, strict=True)),
    ]


def memory(results: Results) -> Table:
    rows = {
        "On the GPU": Problem("eig", 32768),
        "Pageable host memory": Problem("eig", 32768, memory="pageable"),
        "Pageable, too large for cuSOLVER": Problem("eig", 50000, memory="pageable"),
        "Pageable, the input staying on the host": Problem("eig", 65536, memory="pageable"),
        "Pageable, capped at 1.5 n²": Problem("eig", 16384, memory="pageable", settings="GPU_MEMORY=3072MiB"),
    }
    table = [["Input and result", "n", "Seconds", "Peak GPU memory, n²", "cuSOLVER's", "Residual", "Orthogonality"]]
    fields = ("seconds", "gpu_peak_n2", "peer_gpu_peak_n2", "residual", "orthogonality")
    for label, problem in rows.items():
        table.append([label, str(problem.n), *(number(results[problem][field]) for field in fields)])
    return table


def on_cpu(routines: dict[str, str], n: int) -> list[tuple[str, Problem]]:
    return [(label, Problem(name, n, memory="pageable", settings=CPU_ONLY)) for name, label in routines.items()]


def cpu(results: Results) -> Table:
    return comparison(results, on_cpu(EIGENPROBLEMS, 8192))


def svd_on_cpu(results: Results) -> Table:
    return comparison(results, on_cpu({"svd": "Thin vectors"}, 8192))


def factorizations(results: Results) -> Table:
    rows = [(label, Problem(routine, n)) for routine, label in FACTORIZATIONS.items() for n in (16384, 32768)]
    return without(comparison(results, rows), "Orthogonality")


def factorization_orders(results: Results) -> Table:
    return by_order(results, FACTORIZATIONS)


def factorization_precisions(results: Results) -> Table:
    table = [["Speed-up", *(f"n = {n}" for n in ORDERS[:-2])]]
    for routine, label in FACTORIZATIONS.items():
        for precision, name in (("s", "single"), ("c", "complex"), ("z", "double complex")):
            row = (results.get(Problem(routine, n, precision)) for n in ORDERS[:-2])
            table.append([f"{label}, {name}", *(speedup(result) if result else "" for result in row)])
    return table


def smaller_card(results: Results) -> Table:
    kinds = {"d": "Double, all vectors", "s": "Single, all vectors"}
    capped = f"GPU_SHARED_MEMORY={99 * 1024}B"
    rows = [(label, Problem("eig", n, kind, settings=capped)) for kind, label in kinds.items() for n in (1024, 16384)]
    return comparison(results, rows)


def mixed(results: Results) -> Table:
    matrices = {"10": "well-conditioned", "1000": ""}
    rows = {condition: results[Problem("solve-mixed", 32768, matrix=name)] for condition, name in matrices.items()}
    table = [["Condition number", "Tilewave, s", f"{peer_of(rows.values())}, s", "Speed-up", "Peer's routine"]]
    table[0] += ["Iterations", "Peer's", "Residual", "Peer's"]
    for condition, result in rows.items():
        iterations = [str(result["iterations"]), str(result["peer_iterations"])]
        residuals = [number(result["residual"]), number(result["peer_residual"])]
        table.append([condition, *times(result), routine_of(result), *iterations, *residuals])
    return table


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
    rows = [
        (f"{label}, {memory}", Problem(routine, 32768, memory=memory))
        for routine, label in FACTORIZATIONS.items()
        for memory in ("pinned", "pageable")
    ]
    table = without(comparison(results, rows), "n", "Residual", "Orthogonality")
    ratios = [results[problem]["seconds"] / results[Problem(problem.routine, 32768)]["seconds"] for _, problem in rows]
    return [[*row, cell] for row, cell in zip(table, ["Over our time on the GPU", *map(number, ratios)], strict=True)]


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
    return without(comparison(results, on_cpu(FACTORIZATIONS, 16384)), "Orthogonality")


def distributed(results: Results) -> Table:
    table = [["Problem", "Ranks", "Seconds", "Over one process", "Largest rank, MB", "Share"]]
    table[0] += ["ScaLAPACK, s", "ELPA, s"]
    for routine, label in (("cholesky", "Cholesky"), ("eig", "All eigenvectors")):
        runs = [results[Problem(routine, 8192, memory="pageable", settings=CPU_ONLY, ranks=k)] for k in (1, 4, 16)]
        peaks = [max(run["rank_peak_bytes"]) for run in runs]
        for run, peak in zip(runs, peaks, strict=True):
            time = [number(run["seconds"]), number(run["seconds"] / runs[0]["seconds"])]
            size = [f"{peak / 1e6:.0f}", f"{peak / peaks[0]:.0%}"]
            peers = [number(peer.get("peer_seconds")) for peer in (run, run.get("second_peer") or {})]
            table.append([label, str(run["ranks"]), *time, *size, *peers])
    return table if any(row[-1] for row in table[1:]) else without(table, "ELPA, s")


def gpu_ranks(results: Results) -> Table:
    table = [["Problem", "Grid", "Messages", "Seconds", "Over one process"]]
    table[0] += ["Largest rank's GPU memory, over one process's", "Flops, over an equal share", "Sent by all, n²"]
    every_way = [(1, ""), *((count, way) for way in ("CUDA-aware", "Staged") for count in (2, 4))]
    for routine, label, ways in (("eig", "All eigenvectors", every_way), ("cholesky", "Cholesky", every_way[:1])):
        serial = results[Problem(routine, 16384, ranks=1)]
        table.append([label, "None", "", number(serial["seconds"]), "", "", "", ""])
        for count, way in ways:
            run = results[Problem(routine, 16384, ranks=count, on_grid=True, direct=way == "CUDA-aware")]
            row = [label, "{} × {}".format(*run["grid"]), way, number(run["seconds"])]
            # The count runs on from the eigenproblem.
            held = f"{max(run['rank_gpu_peak_bytes']) / serial['rank_gpu_peak_bytes'][0]:.0%}" * (routine == "eig")
            shares = [flops * run["ranks"] / sum(run["rank_flops"]) for flops in run["rank_flops"]]
            row += [number(run["seconds"] / serial["seconds"]), held, f"{min(shares):.2f} to {max(shares):.2f}"]
            table.append([*row, f"{sum(run['rank_sent_bytes']) / (8 * run['n'] ** 2):.1f}"])
    return table


def sparse(results: Results) -> Table:
    rows = [results[problem] for problem in results if problem.routine == "spmv"]
    table = [["Matrix", "Entries", "Product, ms", f"{peer_of(rows)}, ms", "Speed-up", "Share of a copy's bandwidth"]]
    table[0] += ["CG iteration, ms", "Its tasks, ms"]
    for result in rows:
        ours, peer, iteration, tasks = (
            number(1e3 * result[field] if field in result else None)
            for field in ("seconds", "peer_seconds", "cg_iteration_seconds", "cg_kernel_seconds")
        )
        share = f"{result['bytes_per_second'] / result['copy_bytes_per_second']:.0%}"
        table.append([f"`{result['matrix']}`", str(result["entries"]), ours, peer, speedup(result), share])
        table[-1] += [iteration, tasks]
    return table


def python(results: Results) -> Table:
    on_gpu = results[Problem("python-eigh", 16384)]
    if not release_of(on_gpu):
        raise Outdated("PyTorch's cuSOLVER is unknown")
    rows = [(f"The GPU, with cuSOLVER {on_gpu['peer_version']}", on_gpu)]
    rows += [("The 16 cores, with MKL", results[Problem("python-eigh", n, memory="pageable")]) for n in (1024, 2048)]
    table = [["On", "n", "First call, s", "Later calls, s", "`torch.linalg.eigh`, s", "Speed-up"]]
    return table + [[where, str(row["n"]), number(row["first_seconds"]), *times(row)] for where, row in rows]


def python_linear(results: Results) -> Table:
    problems = [Problem(f"python-{name}", n) for name in ("solve", "cholesky") for n in (2048, 4096, 16384)]
    problems += [Problem(f"python-{name}", n, tall=True) for name in ("qr", "lstsq") for n in (64, 1024)]
    table = [["Call", "Shape", "Tilewave, ms", "PyTorch, ms", "Speed-up"]]
    for result in (results[problem] for problem in problems):
        name = result["routine"].removeprefix("python-")
        table.append([f"`{name}`", f"{result['rows']} × {result['n']}", *times(result, 1e3)])
    return table


def drop_in(results: Results) -> Table:
    table = [["Call", "Under `tilewave run`: first call, s", "Later calls, s", "Without, s", "Speed-up"]]
    for name in ("eigh", "svd"):
        served, plain = (results[Problem(f"numpy-{name}{end}", 8192, memory="pageable")] for end in ("-preloaded", ""))
        both = served | {"peer_seconds": plain["seconds"]}
        table.append([f"`numpy.linalg.{name}`", number(served["first_seconds"]), *times(both)])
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
    rows = [("Eigenvalues", Problem("eigvals", n)) for n in (1024, 32768)]
    rows += [("Eigenvectors", Problem("eig", n)) for n in (1024, 8192, 32768)]
    rows += [("SVD with vectors", Problem("svd", n)) for n in (1024, 8192)]
    return without(comparison(results, rows), "Residual", "Orthogonality")


TABLES = (
    headline,
    eigensolver,
    older_peer,
    orders,
    other_precisions,
    batches,
    svd,
    other_svds,
    svd_stages,
    svd_on_cpu,
    pivoted,
    small_calls,
    stages,
    memory,
    cpu,
    factorizations,
    factorization_orders,
    factorization_precisions,
    smaller_card,
    mixed,
    fallback,
    factorizations_from_host,
    factorizations_capped,
    factorizations_on_cpu,
    distributed,
    gpu_ranks,
    sparse,
    python,
    python_linear,
    drop_in,
    overheads,
    policies,
    cpu_share,
)
