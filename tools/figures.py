#!/usr/bin/env python3
"""Usage: tools/figures.py [RESULTS.jsonl...]

Merges the output of tools/measure into docs/figures/results.jsonl, where a result replaces an earlier one of the same
problem. Then remakes the plot, and each table that the README or a page marks with <!-- table: NAME -->.
A table that lacks a result, or has one against an older cuSOLVER than it should, is left alone, and the status is 1.
"""

import json
import re
import sys
from pathlib import Path

from figure_results import Outdated, Problem, Results, read
from figure_tables import EIGENPROBLEMS, ORDERS, TABLES, peer_of
from matplotlib import pyplot

ROOT = Path(__file__).resolve().parent.parent
STORE = ROOT / "docs/figures/results.jsonl"


def rewrite_tables(page: Path, results: Results, problems: list[str]) -> None:
    def as_markdown(marked: re.Match[str]) -> str:
        try:
            head, *rows = {make.__name__: make for make in TABLES}[marked["name"]](results)
        except (KeyError, Outdated) as error:
            problems.append(f"{page.name}: the table {marked['name']} is left alone: {error!r}")
            return marked[0]
        lines = [f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]]
        return "\n".join([marked["marker"], *lines, ""])

    page.write_text(re.sub(r"(?P<marker><!-- table: (?P<name>\w+) -->)\n(\|.*\n)*", as_markdown, page.read_text()))


def plot(results: Results, path: Path) -> None:
    peer = peer_of(results[Problem(routine, n)] for routine in EIGENPROBLEMS for n in ORDERS)
    figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
    for routine, label in (("eigvals", "Eigenvalues"), ("eig", "Eigenvalues and vectors")):
        swept = sorted(problem.n for problem in results if problem == Problem(routine, problem.n))
        speedups = [results[Problem(routine, n)]["speedup"] for n in swept]
        axes.plot(swept, speedups, marker=".", label=label)
    axes.margins(y=0.1)
    axes.axhline(1, color="grey", linestyle="--", label=f"{peer} syevd")
    axes.set(xscale="log", ylim=0, xlabel="Order of the matrix", ylabel=f"Speed-up over {peer}")
    axes.set_title(f"Symmetric eigenproblem in double precision, {results[Problem('eig', ORDERS[-1])]['gpu']}")
    ticks = [2 * 4**k for k in range(8)]
    axes.set_xticks(ticks, [str(n) for n in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=120, metadata={"Software": None})


def main() -> None:
    results = read([STORE, *map(Path, sys.argv[1:])])
    STORE.write_text("".join(json.dumps(result) + "\n" for result in results.values()))
    problems: list[str] = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        rewrite_tables(page, results, problems)
    try:
        plot(results, STORE.with_name("eigensolver.png"))
    except (KeyError, Outdated) as error:
        problems.append(f"the plot is left alone: {error!r}")
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
