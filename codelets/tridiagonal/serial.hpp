// A normalized tridiagonal matrix solved on the calling thread, where LAPACK's QR iteration cannot be relied on. Beside
// zeros on the diagonal, that keeps tiny couplings, whose products underflow: it then stalls, or gives wrong values.
#pragma once

#include "codelets/scalars.hpp"
#include "tilewave/types.hpp"

namespace tilewave::codelets {

/// All values, ascending. The QR iteration is faster than bisection, and serves where Sturm counts confirm it.
void find_spectrum(View<const double> tridiagonal, View<double> values);

/// All pairs, by our divide and conquer.
template <Scalar T> void find_eigenpairs(View<const double> tridiagonal, View<double> values, View<T> vectors);

}  // namespace tilewave::codelets
