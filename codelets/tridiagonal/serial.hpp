// A normalized tridiagonal matrix solved on the calling thread. LAPACK's solvers fail on widely graded ones: its QR
// iteration stalls or gives wrong values, and its divide and conquer gives vectors that are not orthogonal.
#pragma once

#include "codelets/scalars.hpp"
#include "tilewave/types.hpp"

namespace tilewave::codelets {

/// All values, ascending. The QR iteration is faster than bisection, and serves where Sturm counts confirm it.
template <class R> void find_spectrum(View<const double> tridiagonal, View<double> values);

/// All pairs, by our divide and conquer. The QR iteration is faster on small matrices, and serves if it converges.
template <Scalar T> void find_eigenpairs(View<const double> tridiagonal, View<double> values, View<T> vectors);

}  // namespace tilewave::codelets
