"""Square linear systems and inverses."""

from typing import Literal, NamedTuple

import numpy as np

from tilewave import _core
from tilewave._arguments import Arguments, as_columns, is_empty, require_matrix, shaped_like
from tilewave._batches import INDEPENDENT_SIDES, MATRIX, SIDES
from tilewave._dispatch import array_function
from tilewave._libraries import Array
from tilewave._structures import solve_in_place, structure_of, warn_if_ill_conditioned

ARITHMETICS = ("tf32", "bf16x3", "fp32", "fp64")


@array_function(a=MATRIX, b=INDEPENDENT_SIDES)
def solve(
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """The x of a @ x = b, as `scipy.linalg.solve`. Without `assume_a` it uses LU, and looks for no structure."""
    structure = structure_of(assume_a)
    arrays = Arguments({"a": a, "b": b}, check_finite=False)
    a, b = arrays["a"], arrays["b"]
    if a.ndim < 2 or b.ndim < 1:
        a, b = arrays.library.xp.atleast_2d(a), arrays.library.xp.atleast_1d(b)
    # LU scans a and b itself, so a pass here is needed only to name a flaw that it finds.
    is_scanned = check_finite and structure == "general" and not overwrite_a and not is_empty(b)
    if check_finite and not is_scanned:
        arrays.require_finite("a", "b")
    require_matrix(a, "a", square=True)
    divides_all = len(a) == 1 and len(b) != 1  # A single number divides a b of any length.
    x = arrays.writable(b.reshape(-1)[None] if divides_all else as_columns(b, "b", len(a)), overwrite=overwrite_b)
    if not is_empty(x):
        try:
            solve_in_place(
                arrays,
                a,
                x,
                structure,
                lower=bool(lower),
                transposed=bool(transposed),
                overwrite_a=overwrite_a,
                check_x=bool(is_scanned),
            )
        except ValueError:
            if is_scanned:
                arrays.require_finite("a", "b")
            raise
    return x.reshape(b.shape) if divides_all else shaped_like(x, b)


@array_function(a=MATRIX)
def inv(
    a: Array, overwrite_a: bool = False, check_finite: bool = True, *, assume_a: str | None = None, lower: bool = False
) -> Array:
    """The inverse, as `scipy.linalg.inv`. It takes every `assume_a` that `solve` takes."""
    structure = structure_of(assume_a)
    arrays = Arguments({"a": a}, check_finite=check_finite)
    a = arrays["a"]
    require_matrix(a, "a", square=True)
    x = arrays.identity(*a.shape)
    if not is_empty(x):
        solve_in_place(
            arrays, a, x, structure, lower=bool(lower), transposed=False, overwrite_a=overwrite_a, is_identity=True
        )
    return x


class MixedSolution(NamedTuple):
    x: Array
    arithmetic: str
    """That of the factors which led to x: "fp64" after a fallback."""
    iterations: int
    reciprocal_condition: float | None


@array_function(a=MATRIX, b=SIDES)
def solve_mixed(
    a: Array,
    b: Array,
    *,
    arithmetic: Literal["tf32", "bf16x3", "fp32", "fp64"] = "bf16x3",
    estimate_condition: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> MixedSolution:
    """Solves a @ x = b in double precision, by refining with LU factors of low precision. `a` is only read.

    It promises a backward error in norm, which says little about rows that are much smaller than the others.
    """
    if arithmetic not in ARITHMETICS:
        raise ValueError(f"arithmetic is {arithmetic!r}, but must be one of {ARITHMETICS}")
    arrays = Arguments({"a": a, "b": b}, check_finite=check_finite, at_least=np.dtype(np.float64))
    a, b, lend = arrays["a"], arrays["b"], arrays.library.lend
    require_matrix(a, "a", square=True)
    x = arrays.writable(as_columns(b, "b", len(a)), overwrite=overwrite_b)
    if is_empty(a) or (is_empty(x) and not estimate_condition):
        return MixedSolution(shaped_like(x, b), arithmetic, 0, 1.0 if estimate_condition else None)
    sides = arrays.zeros(len(a), 1) if is_empty(x) else x
    found = _core.solve_mixed(lend(arrays.readable(a)), lend(sides), arithmetic, bool(estimate_condition))
    solution = MixedSolution(shaped_like(x, b), *found)
    if solution.reciprocal_condition is not None:
        warn_if_ill_conditioned(arrays, solution.reciprocal_condition)
    return solution
