"""What `assume_a` says about a matrix, and the solve that suits it."""

from typing import Any

import numpy as np

from tilewave import _core
from tilewave._arguments import Arguments
from tilewave._libraries import Array, CuPy
from tilewave._substitutions import PLAIN, TRANSPOSE, substitute
from tilewave._warnings import warn_of_matrix

SHORT_NAMES = {"gen": "general", "sym": "symmetric", "her": "hermitian", "pos": "positive definite"}
TRIANGULAR = ("lower triangular", "upper triangular")
STRUCTURES = (*SHORT_NAMES.values(), *TRIANGULAR, "diagonal", "tridiagonal")


def structure_of(assume_a: str | None) -> str:
    """A band of unknown width must be read whole, as a general matrix is."""
    structure = "general" if assume_a in (None, "banded") else SHORT_NAMES.get(assume_a, assume_a)
    if structure not in STRUCTURES:
        raise ValueError(f"assume_a is {assume_a!r}, which is not a recognized matrix structure")
    return structure


def solve_in_place(
    arrays: Arguments,
    a: Array,
    x: Array,
    structure: str,
    *,
    lower: bool,
    transposed: bool,
    overwrite_a: bool,
    is_identity: bool = False,
    check_x: bool = False,
) -> None:
    """Overwrites x with the solution, and warns if a is ill-conditioned.

    `is_identity` says that x is, to save work. With `check_x`, LU fails unless x is finite.
    """
    if structure == "diagonal":
        reciprocal_condition = _divide(arrays, a, x)
    elif structure in TRIANGULAR:
        reciprocal_condition = _substitute(arrays, a, x, structure == "lower triangular", transposed)
    else:
        reciprocal_condition = _factor(arrays, a, x, structure, lower, transposed, overwrite_a, is_identity, check_x)
    warn_if_ill_conditioned(arrays, reciprocal_condition)


def warn_if_ill_conditioned(arrays: Arguments, reciprocal_condition: float) -> None:
    if not reciprocal_condition >= np.finfo(arrays.dtype).eps:
        warn_of_matrix(f"Ill-conditioned matrix (rcond={reciprocal_condition:.6g}): the result may not be accurate.")


def _divide(arrays: Arguments, a: Array, x: Array) -> float:
    library, diagonal = arrays.library, arrays.writable(a.diagonal()[:, None], overwrite=False)
    is_complex = arrays.dtype.kind == "c"
    if not (isinstance(library, CuPy) and np.finfo(arrays.dtype).bits == 32):
        return _divide_with(library.xp, diagonal, x, is_complex)
    on_host = x.get()  # CuPy's arithmetic flushes subnormal numbers in single precision.
    reciprocal_condition = _divide_with(np, diagonal.get(), on_host, is_complex)
    library.assign(x, library.from_numpy(on_host))
    return reciprocal_condition


def _divide_with(xp: Any, diagonal: Array, x: Array, is_complex: bool) -> float:
    sizes = xp.maximum(abs(diagonal.real), abs(diagonal.imag)) if is_complex else abs(diagonal)
    if 0 in (listed := sizes[:, 0].tolist()):
        raise np.linalg.LinAlgError(f"the matrix is singular: pivot {listed.index(0) + 1} is zero")
    with np.errstate(all="ignore"):
        # Complex division takes a reciprocal, which may leave the range.
        for part in (x.real, x.imag, diagonal.real, diagonal.imag) if is_complex else ():
            part /= sizes
        x /= diagonal
        return float(np.min(listed) / np.max(listed))


def _substitute(arrays: Arguments, a: Array, x: Array, lower: bool, transposed: bool) -> float:
    substitute(arrays, a, x, lower=lower, operation=TRANSPOSE if transposed else PLAIN, unit_diagonal=False)
    return _core.upper_triangular_condition(arrays.library.lend(arrays.readable(a.T if lower else a)))


def _factor(
    arrays: Arguments,
    a: Array,
    x: Array,
    structure: str,
    lower: bool,
    transposed: bool,
    overwrite_a: bool,
    invert: bool,
    check_x: bool,
) -> float:
    if arrays.is_row_major(a):
        a, lower, transposed = a.T, not lower, not transposed
    if structure in ("symmetric", "hermitian"):
        matrix = arrays.writable(a, overwrite=overwrite_a)
        arrays.mirror(matrix, lower=lower, hermitian=structure == "hermitian")
    elif structure == "tridiagonal":
        matrix = arrays.writable(a, overwrite=overwrite_a)
        arrays.library.keep_triangle(matrix[1:], lower=False)
        arrays.library.keep_triangle(matrix[:, 1:], lower=True)
    else:
        matrix = arrays.readable(a)
    # A copy that the runtime makes itself stays on the GPU from the factorization to the solve.
    keep_a, lend = not arrays.may_write(matrix, a, overwrite=overwrite_a), arrays.library.lend
    # aᵀ x = b is aᴴ conj(x) = conj(b). LU factors aᴴ itself, since the factors of a may grow where its own do not.
    with arrays.conjugating(x, transposed and structure != "symmetric"):
        if structure == "positive definite":
            return _core.solve_by_cholesky(lend(matrix), lend(x), lower, keep_a, invert)
        adjoint = transposed and structure in ("general", "tridiagonal")
        return _core.solve_by_lu(lend(matrix), lend(x), adjoint, keep_a, check_x)
